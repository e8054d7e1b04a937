import { useQueries } from "@tanstack/react-query";
import type { ItemQuery } from "../../api/runs";
import { PAGE_SIZE, pageQuery } from "../queries";

/** Fetches the pages that hold these positions. */
export function useRows(runId: string, query: ItemQuery, positions: number[]) {
  const numbers = [...new Set(positions.map((position) => Math.floor(position / PAGE_SIZE)))];
  const pages = useQueries({ queries: numbers.map((number) => pageQuery(runId, query, number * PAGE_SIZE)) });
  return {
    rows: positions.map(
      (position) => pages[numbers.indexOf(Math.floor(position / PAGE_SIZE))]?.data?.[position % PAGE_SIZE],
    ),
    failed: pages.find((page) => page.isLoadingError),
  };
}
