import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { listFlows } from "../api/flows";
import { listRefreshInterval } from "../run/list/useRuns";
import { useWorkspace } from "../shell/workspaces";

export const PAGE_SIZE = 10;

/** One page of flows. The result names the search that it answers, since it stays while the next one loads. */
export function useFlows(wanted: { search?: string; deleted?: boolean; offset: number }) {
  const query = { ...wanted, workspace: useWorkspace().id, limit: PAGE_SIZE };
  return useQuery({
    queryKey: ["flows", query],
    queryFn: async () => ({ search: query.search, ...(await listFlows(query)) }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      listRefreshInterval(state.data?.results.flatMap((flow) => flow.last_run ?? [])),
  });
}
