import { isNumber, isObject, parseJson, writeJson } from "../api/json";
import type { ItemQuery, Pass } from "../api/runs";
import { formatCount } from "../ui/format";

export const STATES = ["succeeded", "failed", "waiting", "running", "queued"] as const;
export type State = (typeof STATES)[number];

/** What the table can be narrowed to. An item that succeeded is new or unchanged, and may be reused. */
export const STATE_FILTERS = [
  "succeeded",
  "new",
  "unchanged",
  "reused",
  "failed",
  "waiting",
  "running",
  "queued",
] as const;
export type StateFilter = (typeof STATE_FILTERS)[number];

/** What else the table can be narrowed to: how its answers have been judged. */
export const ONLY_FILTERS = ["disagrees", "corrected", "flagged", "stale"] as const;
export type OnlyFilter = (typeof ONLY_FILTERS)[number];

/** The step's own answer where another was expected, by a correction or by the column of `labels`. */
export type Confusion = { answered: string; expected: string; labels: string | null };

/** A column's exact text, its text whatever the case, a confusion, or a range of numbers without its upper end. */
export type Condition = string | { like: string } | Confusion | [number | null, number | null];

/** What the run page shows. It lives in the URL, where paths count from 1 as they do on screen. */
export interface View {
  /** None for the table. */
  tab?: string;
  loop?: string;
  /** Stands for its loop, in links from pages that do not know the flow. */
  step?: string;
  /** The outer item whose pass of an inner loop is shown. */
  parent?: number[];
  state?: StateFilter;
  only?: OnlyFilter;
  cause?: string;
  search?: string;
  /** By the column's key. */
  where?: Record<string, Condition>;
  /** A column's key, or index, status or duration. A leading "-" reverses it. */
  sort?: string;
  /** The key of a list column, each entry of which is a row of the table and of the downloads. */
  unnest?: string;
  /** In Insight and Compare, the keys of the result column and of the one with the expected answers. */
  column?: string;
  expected?: string;
  /** In Compare, the other run, which of the items are shown, and their page. */
  against?: string;
  show?: string;
  page?: string;
  item?: number[];
  /** The item's position in the table, which under a filter is not its index. */
  row?: number;
}

function parsePath(text: string | null): number[] | undefined {
  return text && /^[1-9]\d*(\.[1-9]\d*)*$/.test(text)
    ? text.split(".").map((part) => Number(part) - 1)
    : undefined;
}

function isCondition(value: unknown): value is Condition {
  if (Array.isArray(value)) return value.length === 2 && value.every((end) => end === null || isNumber(end));
  if (isObject(value) && "answered" in value)
    return [value.answered, value.expected].every((text) => typeof text === "string");
  return typeof (isObject(value) ? value.like : value) === "string";
}

function parseWhere(text: string | null): View["where"] {
  try {
    const where: unknown = parseJson(text ?? "null");
    return isObject(where) && Object.values(where).every(isCondition) ? (where as View["where"]) : undefined;
  } catch {
    return undefined;
  }
}

function whereText(where: View["where"]): string | undefined {
  return where && Object.keys(where).length > 0 ? writeJson(where) : undefined;
}

export function parseView(params: URLSearchParams): View {
  const item = parsePath(params.get("item"));
  return {
    tab: params.get("tab") ?? undefined,
    loop: params.get("loop") ?? undefined,
    step: params.get("step") ?? undefined,
    parent: parsePath(params.get("parent")),
    state: STATE_FILTERS.find((state) => state === params.get("state")),
    only: ONLY_FILTERS.find((only) => only === params.get("only")),
    cause: params.get("cause") ?? undefined,
    search: params.get("search") ?? undefined,
    where: parseWhere(params.get("where")),
    sort: params.get("sort") ?? undefined,
    unnest: params.get("unnest") || undefined,
    column: params.get("column") ?? undefined,
    expected: params.get("expected") ?? undefined,
    against: params.get("against") ?? undefined,
    show: params.get("show") ?? undefined,
    page: params.get("page") ?? undefined,
    item,
    row: item && (parsePath(params.get("row")) ?? item).at(-1),
  };
}

export function viewSearch({ parent, item, row, where, ...words }: View): string {
  const write = (path?: number[]) => path?.map((index) => index + 1).join(".");
  const implied = row === undefined || row === item?.at(-1);
  const values = {
    ...words,
    where: whereText(where),
    parent: write(parent),
    item: write(item),
    row: implied ? undefined : write([row]),
  };
  return `?${new URLSearchParams(Object.entries(values).filter((entry): entry is [string, string] => Boolean(entry[1])))}`;
}

/** The address of a step of a run: its item's drawer, or the Output tab for one outside the loops. */
export function stepPath({
  run,
  node,
  iteration,
}: {
  run: string;
  node: string;
  iteration: number[];
}): string {
  const view: View =
    iteration.length > 0
      ? { step: node, parent: iteration.slice(0, -1), item: iteration }
      : { tab: "output" };
  return `/runs/${run}${viewSearch(view)}`;
}

export function passOf(loop: string, parent: number[] | undefined): Pass {
  return { loop, parent: parent?.join(",") || undefined };
}

export function itemQueryOf(
  pass: Pass,
  { state, only, cause, search, where, sort, unnest }: View,
  ended: boolean,
): ItemQuery {
  return {
    ...pass,
    status: state === "queued" && ended ? "not_run" : state,
    only,
    cause,
    search,
    where: whereText(where),
    sort,
    unnest,
  };
}

/** "1,860", or "3.2" for the second inner item of the third outer one. */
export function formatPath(path: number[]): string {
  return path.map((index) => formatCount(index + 1)).join(".");
}
