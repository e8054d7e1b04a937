import type { Run } from "../../api/types";
import type { RunMessage, RunState } from "./messages";

/** What a cached query asked for: the last part of its key. */
export interface Asked {
  loop?: string;
  parent?: string;
  offset?: number;
  limit?: number;
  iteration?: string | number[];
  item?: number[];
  [filter: string]: unknown;
}

/** A message, beside the one before it. The first of a socket has `overflow`, and is compared with nothing. */
export interface News {
  before: RunState;
  now: RunMessage;
  outline: Run["outline"];
}

const differ = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);
const isSet = (filter: unknown) => (Array.isArray(filter) ? filter.length > 0 : Boolean(filter));

function topLevelMoved({ before, now, outline }: News): boolean {
  return outline.some(({ id, parent }) => parent === null && differ(before.nodes[id], now.nodes[id]));
}

function countMoved({ before, now }: News, loop: string | undefined, count: "total" | "failed" | "waiting") {
  const loops = loop === undefined ? Object.keys(now.loops) : [loop];
  return loops.some((id) => before.loops[id]?.[count] !== now.loops[id]?.[count]);
}

/** The messages hold neither the top level's steps nor the questions. */
function summaryIsStale(news: News): boolean {
  const { before, now, outline } = news;
  // A write that changed no item may come from a child, which may have asked something.
  const isFromChild =
    now.seq > before.seq && !now.iterations.length && outline.some(({ kind }) => kind === "subflow");
  const asked = now.iterations.some(({ status }) => status === "waiting");
  return asked || isFromChild || topLevelMoved(news) || countMoved(news, undefined, "waiting");
}

function itemsMoved(news: News, { loop }: Asked): boolean {
  const { overflow, iterations } = news.now;
  return overflow || countMoved(news, loop, "total") || iterations.some((change) => change.loop === loop);
}

/** Under a filter or a sort, any change can shift a page's rows. */
function pageIsStale(news: News, asked: Asked): boolean {
  const { loop, parent = "", offset, limit, iteration, ...filters } = asked;
  const { overflow, iterations } = news.now;
  if (iteration !== undefined && !overflow)
    return (
      countMoved(news, loop, "total") || iterations.some((change) => `${change.iteration}` === `${iteration}`)
    );
  if (offset === undefined || limit === undefined || Object.values(filters).some(isSet) || overflow)
    return itemsMoved(news, asked);
  const isOnPage = (path: number[]) => {
    const [outer, index = 0] = [path.slice(0, -1).join(","), path.at(-1)];
    // A page of several passes counts its rows across them.
    if (outer !== parent) return parent === "" || outer.startsWith(`${parent},`);
    return index >= offset && index < offset + limit;
  };
  return (
    countMoved(news, loop, "total") ||
    iterations.some((change) => change.loop === loop && isOnPage(change.iteration))
  );
}

function trailIsStale(news: News, { item = [] }: Asked): boolean {
  const isOnTrail = (path: number[]) => path.every((index, depth) => index === (item[depth] ?? 0));
  return (
    news.now.overflow ||
    topLevelMoved(news) ||
    countMoved(news, undefined, "total") ||
    news.now.iterations.some(({ iteration }) => isOnTrail(iteration))
  );
}

/** Whether that part of the run may now read differently. A part that is not named here waits for a new status. */
export function isStale(part: unknown, asked: Asked, news: News): boolean {
  if (news.before.status !== news.now.status) return true;
  switch (part) {
    case "summary":
      return summaryIsStale(news);
    case "map":
      return itemsMoved(news, asked);
    case "rows":
      return pageIsStale(news, asked);
    case "failures":
      return news.now.overflow || countMoved(news, asked.loop, "failed");
    case "trail":
      return trailIsStale(news, asked);
    default:
      return false;
  }
}
