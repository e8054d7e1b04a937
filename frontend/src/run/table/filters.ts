import type { StateFilter, View } from "../../execution/view";
import { shownStatus } from "../../execution/waits";
import { STATUSES } from "../../ui/StatusBadge";

type Filter = Pick<View, "state" | "only" | "cause" | "search" | "where" | "sort" | "unnest">;

/** The open item closes, since its place among the new rows is not known. */
export function withFilter(view: View, change: Filter): View {
  return { ...view, ...change, item: undefined, row: undefined };
}

/** Every item, in the list's own order. */
export function unfiltered(view: View): View {
  const none = undefined;
  return withFilter(view, { state: none, only: none, cause: none, search: none, where: none, sort: none });
}

/** Only reading the items can say how many of them pass. */
export function isFiltered({ only, search, where }: View): boolean {
  return Boolean(only || search?.trim()) || Object.keys(where ?? {}).length > 0;
}

const KINDS_OF_DONE = { new: "New", unchanged: "Unchanged", reused: "Reused" };

export function stateLabel(state: StateFilter, ended: boolean, atProvider: boolean): string {
  if (state === "new" || state === "unchanged" || state === "reused") return KINDS_OF_DONE[state];
  return STATUSES[state === "queued" && ended ? "not_run" : shownStatus(state, atProvider)].label;
}
