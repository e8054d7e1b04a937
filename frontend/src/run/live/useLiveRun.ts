import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { useStore } from "zustand";
import { isDenied } from "../../api/client";
import { hasEnded } from "../progress";
import { runQuery } from "../queries";
import { liveRuns, watchRun } from "./connection";

/** A run, with everything fetched about it kept current until it ends. */
export function useLiveRun(runId: string) {
  const queryClient = useQueryClient();
  const { data: run, error, refetch } = useQuery(runQuery(runId));
  const dropped = useStore(liveRuns, (runs) => runs[runId]?.dropped ?? false);
  const live = run !== undefined && !hasEnded(run.status);
  useEffect(() => (live ? watchRun(queryClient, runId) : undefined), [queryClient, runId, live]);
  return { run, error, refetch, reconnecting: live && dropped && !isDenied(error) };
}
