import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { isDenied } from "../../api/client";
import { hasEnded } from "../progress";
import { runQuery } from "../queries";
import { liveRuns, watchRun } from "./connection";
import { leadsTo, type StepInFlight } from "./messages";

/** A run, with everything fetched about it kept current until it ends. */
export function useLiveRun(runId: string) {
  const queryClient = useQueryClient();
  const { data: run, error, refetch } = useQuery(runQuery(runId));
  const dropped = useStore(liveRuns, (runs) => runs[runId]?.dropped ?? false);
  const live = run !== undefined && !hasEnded(run.status);
  useEffect(() => (live ? watchRun(queryClient, runId) : undefined), [queryClient, runId, live]);
  return { run, error, refetch, reconnecting: live && dropped && !isDenied(error) };
}

/**
 * What a running item has done so far, which its row does not say: its steps, those of the items around it, and the
 * running ones of the top level. While this is in use the item is followed, so its models' text streams in.
 */
export function useStepsInFlight(runId: string, item: number[] | undefined): StepInFlight[] {
  const queryClient = useQueryClient();
  const { data: live } = useQuery({
    ...runQuery(runId),
    select: ({ status }) => !hasEnded(status),
    refetchOnMount: false,
  });
  const followed = live && item && JSON.stringify(item);
  useEffect(
    () => (followed ? watchRun(queryClient, runId, JSON.parse(followed)) : undefined),
    [queryClient, runId, followed],
  );
  return useStore(
    liveRuns,
    useShallow(
      (runs) => runs[runId]?.inFlight.filter(({ iteration }) => item && leadsTo(iteration, item)) ?? [],
    ),
  );
}

/**
 * One step of a running item. Use it only until the step's record has been fetched.
 * An item ends a moment before that, so the last text stays meanwhile.
 */
export function useStepInFlight(runId: string, item: number[], node: string): StepInFlight | undefined {
  const step = useStepsInFlight(runId, item).find((each) => each.node === node);
  const isMoving = useStore(liveRuns, (runs) => runs[runId]?.isMoving ?? false);
  const place = JSON.stringify([runId, item, node]);
  const [last, setLast] = useState<{ place: string; step: StepInFlight }>();
  if (step && step !== last?.step) setLast({ place, step });
  return step ?? (isMoving && last?.place === place ? last.step : undefined);
}
