import type { ItemCounts } from "../../api/types";
import type { StateFilter } from "../../execution/view";

export type FilterCounts = ItemCounts & Record<StateFilter, number>;

export function filterCounts(counts: ItemCounts, reused: number, unchanged: number): FilterCounts {
  return { ...counts, reused, unchanged, new: counts.succeeded - unchanged };
}

/** Without unchanged items all are new, and mostly the reused ones are the unchanged ones. Neither needs saying. */
export function isWorthShowing(state: StateFilter, counts: FilterCounts): boolean {
  if (state === "reused" && counts.reused === counts.unchanged) return false;
  return counts[state === "new" ? "unchanged" : state] > 0;
}
