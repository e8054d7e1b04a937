import { queryOptions } from "@tanstack/react-query";
import { getItem, getItemMap, getRunOverview, listFailures, type Pass, type TableQuery } from "../api/runs";
import { getShownPage } from "./heldRows";

export const PAGE_SIZE = 50;

/** The parts of a run that go stale separately. */
export type Part = "summary" | "map" | "rows" | "failures";

export const partKey = (runId: string, part: Part) => ["run", runId, part] as const;

// What is off screen misses live changes, so it is dropped. That also keeps memory flat while scrolling.
const gcTime = 2000;

export function runQuery(runId: string) {
  return queryOptions({ queryKey: partKey(runId, "summary"), queryFn: () => getRunOverview(runId), gcTime });
}

export function mapQuery(runId: string, pass: Pass, squares: number) {
  const asked = { ...pass, squares };
  return queryOptions({
    queryKey: [...partKey(runId, "map"), asked],
    queryFn: () => getItemMap(runId, asked),
    gcTime,
  });
}

export function failuresQuery(runId: string, pass: Pass) {
  return queryOptions({
    queryKey: [...partKey(runId, "failures"), pass],
    queryFn: () => listFailures(runId, pass),
    gcTime,
  });
}

/** The page of the table that holds the row at `position`. */
export function pageQuery(runId: string, query: TableQuery, position: number) {
  const asked = { ...query, offset: position - (position % PAGE_SIZE), limit: PAGE_SIZE };
  return queryOptions({
    queryKey: [...partKey(runId, "rows"), asked],
    queryFn: () => getShownPage(runId, asked),
    gcTime,
  });
}

export function itemQuery(runId: string, loop: string, path: number[]) {
  const asked = { loop, iteration: path.join() };
  return queryOptions({
    queryKey: [...partKey(runId, "rows"), asked],
    queryFn: () => getItem(runId, asked),
    gcTime,
  });
}
