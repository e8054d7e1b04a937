import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { isDenied } from "../../api/client";
import type { Run } from "../../api/types";
import { hasEnded } from "../progress";
import { runQuery } from "../queries";
import { liveRuns, watchRun } from "./connection";
import { leadsTo, type StepInFlight } from "./messages";

const STOPPING_MS = 2000;
// The answers that a stopped batch had finished reach their rows just after it has gone.
const AFTERMATH_MS = 60_000;

/** An ended run has no socket, but its rows and its cost still change when the provider has stopped its batch. */
function useStoppingBatch(run: Run | undefined) {
  const queryClient = useQueryClient();
  const hasBatch = Boolean(run?.provider);
  const [hadBatch, setHadBatch] = useState(false);
  useEffect(() => {
    if (hasBatch) return setHadBatch(true);
    const timer = setTimeout(() => setHadBatch(false), AFTERMATH_MS);
    return () => clearTimeout(timer);
  }, [hasBatch]);
  const id = hadBatch && run && hasEnded(run.status) ? run.id : undefined;
  useEffect(() => {
    if (!id) return;
    const { queryKey } = runQuery(id);
    const timer = setInterval(async () => {
      const before = queryClient.getQueryData(queryKey)?.seq;
      await queryClient.refetchQueries({ queryKey }, { cancelRefetch: false });
      if (queryClient.getQueryData(queryKey)?.seq !== before)
        await queryClient.invalidateQueries({ queryKey: ["run", id] });
    }, STOPPING_MS);
    return () => clearInterval(timer);
  }, [queryClient, id]);
}

/** A run, with everything fetched about it kept current until it ends. */
export function useLiveRun(runId: string) {
  const queryClient = useQueryClient();
  const { data: run, error, refetch } = useQuery(runQuery(runId));
  useStoppingBatch(run);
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
