import { useThrottledValue } from "@mantine/hooks";
import { useQueries } from "@tanstack/react-query";
import type { TableQuery } from "../../api/runs";
import { PAGE_SIZE, pageQuery } from "../queries";

/** A drag of the scrollbar passes hundreds of pages that nobody will read. */
const FETCH_EVERY_MS = 100;

const pageOf = (position: number) => Math.floor(position / PAGE_SIZE);

/** Fetches the pages that hold these positions, or the first page if there are none. */
export function useRows(runId: string, query: TableQuery, positions: number[]) {
  const wanted = [...new Set(positions.map(pageOf))].join() || "0";
  const numbers = useThrottledValue(wanted, FETCH_EVERY_MS).split(",").map(Number);
  const results = useQueries({
    queries: numbers.map((number) => pageQuery(runId, query, number * PAGE_SIZE)),
  });
  const [latest] = results.toSorted((a, b) => b.dataUpdatedAt - a.dataUpdatedAt);
  return {
    pages: results.flatMap(({ data }) => data ?? []),
    rows: positions.map(
      (position) => results[numbers.indexOf(pageOf(position))]?.data?.results[position % PAGE_SIZE],
    ),
    count: latest?.data?.count,
    failed: results.find((page) => page.isLoadingError),
  };
}
