import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { listRuns } from "../../api/runs";
import type { RunSummary } from "../../api/types";

/** Lists have no socket. They poll slowly even at rest, since a run can start from elsewhere. */
export function listRefreshInterval(runs: RunSummary[] = []): number {
  return runs.some(({ status }) => status === "queued" || status === "running") ? 1500 : 5000;
}

export function useRuns(query: Parameters<typeof listRuns>[0]) {
  return useQuery({
    queryKey: ["runs", query],
    queryFn: () => listRuns(query),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => listRefreshInterval(state.data?.results),
  });
}
