import type { Run } from "../../api/types";
import type { RunMessage, RunState } from "./messages";

/** What a cached query asked for: the last part of its key. */
export interface QueryParams {
  loop?: string;
  parent?: string;
  offset?: number;
  limit?: number;
  iteration?: string | number[];
  item?: number[];
  [filter: string]: unknown;
}

/** A message, beside the one before it. The first of a socket has `overflow`, and is compared with nothing. */
export interface Update {
  before: RunState;
  now: RunMessage;
  outline: Run["outline"];
}

const differ = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);
const isSet = (filter: unknown) => (Array.isArray(filter) ? filter.length > 0 : Boolean(filter));

function topLevelMoved({ before, now, outline }: Update): boolean {
  return outline.some(({ id, parent }) => parent === null && differ(before.nodes[id], now.nodes[id]));
}

function countMoved(
  { before, now }: Update,
  loop: string | undefined,
  count: "total" | "failed" | "waiting",
) {
  const loops = loop === undefined ? Object.keys(now.loops) : [loop];
  return loops.some((id) => before.loops[id]?.[count] !== now.loops[id]?.[count]);
}

/** The messages hold neither the top level's steps nor the questions. */
function summaryIsStale(update: Update): boolean {
  const { before, now, outline } = update;
  // A write that changed no item may come from a child, which may have asked something.
  const isFromChild =
    now.seq > before.seq && !now.iterations.length && outline.some(({ kind }) => kind === "subflow");
  const params = now.iterations.some(({ status }) => status === "waiting");
  return params || isFromChild || topLevelMoved(update) || countMoved(update, undefined, "waiting");
}

function itemsMoved(update: Update, { loop }: QueryParams): boolean {
  const { overflow, iterations } = update.now;
  return overflow || countMoved(update, loop, "total") || iterations.some((change) => change.loop === loop);
}

/** Under a filter or a sort, any change can shift a page's rows. */
function pageIsStale(update: Update, params: QueryParams): boolean {
  const { loop, parent = "", offset, limit, iteration, ...filters } = params;
  const { overflow, iterations } = update.now;
  if (iteration !== undefined && !overflow)
    return (
      countMoved(update, loop, "total") ||
      iterations.some((change) => `${change.iteration}` === `${iteration}`)
    );
  if (offset === undefined || limit === undefined || Object.values(filters).some(isSet) || overflow)
    return itemsMoved(update, params);
  const isOnPage = (path: number[]) => {
    const [outer, index = 0] = [path.slice(0, -1).join(","), path.at(-1)];
    // A page of several passes counts its rows across them.
    if (outer !== parent) return parent === "" || outer.startsWith(`${parent},`);
    return index >= offset && index < offset + limit;
  };
  return (
    countMoved(update, loop, "total") ||
    iterations.some((change) => change.loop === loop && isOnPage(change.iteration))
  );
}

function trailIsStale(update: Update, { item = [] }: QueryParams): boolean {
  const isOnTrail = (path: number[]) => path.every((index, depth) => index === (item[depth] ?? 0));
  return (
    update.now.overflow ||
    topLevelMoved(update) ||
    countMoved(update, undefined, "total") ||
    update.now.iterations.some(({ iteration }) => isOnTrail(iteration))
  );
}

/** Whether that part of the run may now read differently. A part that is not named here waits for a new status. */
export function isStale(part: unknown, params: QueryParams, update: Update): boolean {
  if (update.before.status !== update.now.status) return true;
  switch (part) {
    case "summary":
      return summaryIsStale(update);
    case "map":
      return itemsMoved(update, params);
    case "rows":
      return pageIsStale(update, params);
    case "failures":
      return update.now.overflow || countMoved(update, params.loop, "failed");
    case "trail":
      return trailIsStale(update, params);
    default:
      return false;
  }
}
