// What a tried reply offers for paging: its lists, and the ways to its next page.

import type { Name } from "../../../api/types";
import { formatPlural } from "../../../ui/format";
import { template } from "../../document/expressions";

export type Known = Pick<Name, "expression" | "type" | "length" | "sample" | "columns">;

/** The values of `next_page` and `page_parameter`. Without the first, the Link header is followed. */
export type Way = { label: string; next?: string; parameter?: string; isLikely?: boolean };

export const BY_HEADER: Way = { label: "The Link header" };

const BODY = "page.body";
const LEADS_ON = /next|cursor|after|token|continu|marker|bookmark|scroll|^offset$/i;
const LEADS_BACK = /prev|before|start|first|last|self|current|sync/i;
const SAYS_MORE = /^(has_?(more|next_?(page)?)|more)$/i;
const PAGE_NUMBER = /^(current_?)?page(_?(number|index|no))?$/i;
const PAGE_COUNT = /^((total|nb|num)_?pages|pages|page_?count)$/i;

const isInBody = ({ expression }: Known) => /^page\.body($|[.[])/.test(expression);
const keyOf = ({ expression }: Known) => /(?:\.(\w+)|\["(.*)"\])$/.exec(expression)?.findLast(Boolean) ?? "";
const shown = ({ expression }: Known) => expression.replace(/^page\.(body\.?)?/, "") || "The whole reply";

export function isTried(names: Known[]): boolean {
  return names.some(isInBody);
}

/** Lists of rows first, and the longer before the shorter. */
export function listsIn(names: Known[]): { value: string; label: string }[] {
  const hasRows = ({ columns }: Known) => Number(Boolean(columns?.length));
  return names
    .filter((name) => isInBody(name) && name.type === "list")
    .toSorted((a, b) => hasRows(b) - hasRows(a) || (b.length ?? 0) - (a.length ?? 0))
    .map((name) => ({
      value: template(name.expression),
      label: `${shown(name)} · ${formatPlural(name.length ?? 0, "item")}`,
    }));
}

/** Services mostly call the parameter what they call the field, without its "next". */
function parameterFor(name: Known): string | undefined {
  const key = keyOf(name);
  const isLink = name.sample
    ? /^(https?:\/\/|\.{0,2}\/)|\?/.test(name.sample)
    : /url|link|href|^next$/i.test(key);
  if (isLink) return undefined;
  const rest = key.replace(/^(x-)?next[-_]?/i, "");
  if (!rest) return name.type === "number" ? "page" : "cursor";
  return rest === key ? key : rest.charAt(0).toLowerCase() + rest.slice(1);
}

function byField(name: Known): Way {
  const isNext = /next/i.test(name.expression.slice(BODY.length));
  const isLikely = (isNext || LEADS_ON.test(keyOf(name))) && !LEADS_BACK.test(keyOf(name));
  return {
    label: [shown(name), name.sample].filter(Boolean).join(" · "),
    // A list of one page may come without the field.
    next: template(`${name.expression} | default(null)`),
    parameter: parameterFor(name),
    // A number called "offset" is where this page began.
    isLikely: isLikely && (isNext || name.type === "text"),
  };
}

function byCounting(fields: Known[]): Way[] {
  const find = (type: Known["type"], key: RegExp) =>
    fields.find((name) => name.type === type && key.test(keyOf(name)))?.expression;
  const [more, own, pages] = [
    find("boolean", SAYS_MORE),
    find("number", PAGE_NUMBER),
    find("number", PAGE_COUNT),
  ];
  const until = more ? ` if ${more}` : pages ? ` if page.number < ${pages}` : "";
  const counting = (label: string, expression: string, parameter = "page"): Way => ({
    label,
    next: template(expression + until),
    parameter,
  });
  const numbers = own
    ? [{ ...counting("Page numbers", `${own} + 1`), isLikely: true }]
    : [counting("Page numbers, from 1", "page.number + 1"), counting("Page numbers, from 0", "page.number")];
  return [...numbers, counting("An offset: the items so far", "page.seen", "offset")];
}

/** The likely ways first. */
export function waysIn(names: Known[]): Way[] {
  const fields = names.filter(isInBody);
  const headers = names.filter(({ expression }) => /^page\.headers.*(next|cursor)/.test(expression));
  const link = names.find(({ expression }) => expression === "page.headers.link");
  const given = [...fields.filter(({ expression }) => expression !== BODY), ...headers]
    .filter(({ type }) => ["text", "number", "any"].includes(type))
    .map(byField);
  const likely = given.filter(({ isLikely }) => isLikely);
  return [
    // A link needs no guess at a parameter's name.
    ...likely.filter(({ parameter }) => !parameter),
    { ...BY_HEADER, isLikely: link !== undefined },
    ...likely.filter(({ parameter }) => parameter),
    ...byCounting(fields),
    ...given.filter(({ isLikely }) => !isLikely),
    { label: "None: only the first page", next: template("null") },
  ];
}
