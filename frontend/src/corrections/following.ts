import { type QueryKey, queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { isDenied } from "../api/client";
import { queryClient } from "../api/queryClient";
import type { Pass } from "../api/runs";
import { type Counts, getCounts } from "./requests";

/** Corrections belong to the flow, and a run that has ended has no socket. */
const POLL_MS = 3000;
/** While changes are queued, fetching rows after each would only slow them down. */
const REST_MS = 1000;

function mayChange([name, id, part]: QueryKey, run: string): boolean {
  if (name === "run") return id === run && part !== "map" && part !== "failures";
  return name === "value" || (id === run && (name === "insight" || name === "comparison"));
}

function countsQuery(run: string, pass?: Pass) {
  return queryOptions({
    queryKey: pass ? ["run", run, "corrections", pass] : ["corrections", run],
    queryFn: () => getCounts(run, pass),
    refetchInterval: ({ state }) => !pass && !isDenied(state.error) && POLL_MS,
    gcTime: 0,
  });
}

/** By run: the count of the flow's changes that the page has, or is fetching. */
const shown = new Map<string, { seq: number; fetched: Promise<unknown> }>();

function catchUp(run: string, seq: number): Promise<unknown> {
  const last = shown.get(run);
  if (last && last.seq >= seq) return last.fetched;
  const part = { predicate: ({ queryKey }: { queryKey: QueryKey }) => mayChange(queryKey, run) };
  const fetched = (async () => {
    // An answer already on its way may predate the change, so it is awaited and then asked for again.
    await queryClient.refetchQueries({ ...part, fetchStatus: "fetching" }, { cancelRefetch: false });
    await queryClient.invalidateQueries(part, { cancelRefetch: false });
  })();
  shown.set(run, { seq, fetched });
  return fetched;
}

let underWay: Promise<unknown> = Promise.resolve();
const waiting = new Map<string, Promise<unknown>>();

/** Ends once the page shows what has been saved so far. Saves in quick succession share one round of requests. */
export function showSaved(run: string, moreFollow = false): Promise<unknown> {
  async function round(): Promise<void> {
    if (moreFollow) await new Promise((resolve) => setTimeout(resolve, REST_MS));
    waiting.delete(run);
    const counts = await getCounts(run);
    const fetched = catchUp(run, counts.seq);
    queryClient.setQueryData(countsQuery(run).queryKey, counts);
    await fetched;
  }
  const next = waiting.get(run) ?? underWay.then(round);
  waiting.set(run, next);
  underWay = next.catch(() => undefined);
  return underWay;
}

/** The counts of a whole run. While this is in use, queries whose key begins `["run", run]` follow everyone's corrections. */
export function useCorrections(run: string): Counts | undefined {
  const { data } = useQuery(countsQuery(run));
  const seq = data?.seq;
  useEffect(() => {
    if (seq === undefined) return;
    if (shown.has(run)) void catchUp(run, seq);
    else shown.set(run, { seq, fetched: Promise.resolve() });
  }, [run, seq]);
  // While a run moves, the counts change without any new correction.
  useEffect(() => {
    if (data)
      void queryClient.invalidateQueries({ queryKey: ["run", run, "corrections"] }, { cancelRefetch: false });
  }, [run, data]);
  return data;
}

/** Without a pass, those of the whole run. */
export function usePassCorrections(run: string, pass: Pass | undefined): Counts | undefined {
  return useQuery(countsQuery(run, pass)).data;
}
