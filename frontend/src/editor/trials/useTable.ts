import { keepPreviousData, queryOptions, useQueries, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { getTrialTable, type TableQuery, TRIAL_TABLE, type TrialTable } from "../../api/trialTable";
import type { RunSummary } from "../../api/types";
import { useRunning } from "../running/store";
import { useEditor, useSaveState } from "../state/editor";

const PAGE_SIZE = 50;
/** As many as the server takes. */
const MOST_KEPT = 200;
/** For what another tab or person has tried or corrected. */
const AT_REST_MS = 6000;

export function isGoing(run: RunSummary | null): boolean {
  return run?.status === "queued" || run?.status === "running";
}

export function runsOf({ before, sides }: TrialTable): RunSummary[] {
  return [before, ...sides.map(({ run }) => run)].filter((run) => run !== null);
}

/** The server scores every row again for each answer. */
function pauseWhileGoing({ counts, sides }: TrialTable): number {
  return 400 + ((counts.all ?? 0) * sides.length) / 4;
}

/** `kept` holds the paths of the rows that were corrected under a filter. It grows without making a new query. */
export type Query = Omit<TableQuery, "keep"> & { kept: Set<string> };

function pageQuery(flowId: string, { kept, ...query }: Query, page: number, isShown: boolean) {
  const asked = { ...query, offset: page * PAGE_SIZE, limit: PAGE_SIZE };
  return queryOptions({
    queryKey: [TRIAL_TABLE, flowId, asked],
    queryFn: ({ signal }) => getTrialTable(flowId, { ...asked, keep: [...kept].slice(-MOST_KEPT) }, signal),
    refetchInterval: ({ state: { data } }) =>
      data && runsOf(data).some(isGoing) ? pauseWhileGoing(data) : isShown && AT_REST_MS,
    gcTime: 2000,
  });
}

/** The table with its first rows. */
export function useTable(query: Query, isShown: boolean) {
  const { flowId } = useEditor();
  const client = useQueryClient();
  const revision = useSaveState(({ saved }) => saved.revision);
  const latest = useRunning(({ trials }) => [trials?.latest?.id, trials?.latest?.status].join());
  const request = useRunning(({ tableRequest }) => tableRequest);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each of them may have changed the table
  useEffect(() => {
    // A first answer that is on its way may predate the change, and invalidating alone would let it stand.
    const queries = { queryKey: [TRIAL_TABLE] };
    void client.cancelQueries(queries).then(() => client.invalidateQueries(queries));
  }, [client, revision, latest, request]);
  return useQuery({ ...pageQuery(flowId, query, 0, isShown), placeholderData: keepPreviousData });
}

/** Gives the row at a position, once its page has come. */
export function useRows(query: Query, first: TrialTable, positions: number[]) {
  const { flowId } = useEditor();
  const pageOf = (position: number) => Math.floor(position / PAGE_SIZE);
  const numbers = [...new Set(positions.map(pageOf))].filter((number) => number > 0);
  const pages = useQueries({ queries: numbers.map((number) => pageQuery(flowId, query, number, true)) });
  return (position: number) => {
    const page = position < PAGE_SIZE ? first : pages[numbers.indexOf(pageOf(position))]?.data;
    // A page that was fetched before a new trial began may have other columns.
    const fits = page?.run.id === first.run.id && page.result === first.result;
    return fits && page.sides.length === first.sides.length ? page.rows[position % PAGE_SIZE] : undefined;
  };
}
