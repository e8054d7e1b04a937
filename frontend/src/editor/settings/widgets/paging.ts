// What a tried reply offers for paging: its lists, and the ways to its next page.

import type { Name } from "../../../api/types";
import { formatPlural } from "../../../ui/format";
import { template } from "../../document/expressions";

export type Known = Pick<Name, "expression" | "type" | "length" | "sample" | "columns">;

/** The values of `next_page` and `page_parameter`. Without the first, the Link header is followed. */
export type Way = { label: string; next?: string; parameter?: string; isLikely?: boolean };

export const BY_HEADER: Way = { label: "The Link header" };

const FROM_ONE = "Page numbers, from 1";
const BODY = "page.body";
const LEADS_ON = /next|cursor|after|token|continu|marker|bookmark|scroll|^offset$/i;
const LEADS_BACK = /prev|before|start|first|last|self|current|sync/i;
// These are the names by which runtime/web/page_fields.py sees that a list goes on, as `plainKey` gives them.
const MORE = /^(has(more|next)(pages?|items|results|records)?|more|istruncated)$/;
const LAST = /^((is)?last(page)?|done)$/;
const PAGES = /^((total|nb|num)?pages|pagecount|lastpage)$/;
const TOTAL = /^(total(count|size|results|items|elements|records|entries|hits)?|nbhits|numfound)$/;
const COUNT = /^count$/;
const OWN_NUMBER = /^(current)?page(number|index|no)?$/;
const ABOUT_PAGES = /(^page\.(body|headers)|(meta|pag(e|ing|ination)|info)\w*)$/i;
const OWN_OFFSET = /^(offset|start(at)?|skip)$/;

const isInBody = ({ expression }: Known) => /^page\.body($|[.[])/.test(expression);
const isLinkHeader = ({ expression }: Known) => expression === "page.headers.link";
const keyOf = ({ expression }: Known) => /(?:\.(\w+)|\["(.*)"\])$/.exec(expression)?.findLast(Boolean) ?? "";
const plainKey = (name: Known) =>
  keyOf(name)
    .toLowerCase()
    .replace(/^(x-(wp-|pagination-)?|@odata\.)|[\W_]/g, "");
const parentOf = ({ expression }: Known) => expression.replace(/(\.\w+|\["[^"]*"\])$/, "");
const numberIn = (name: Known | undefined) => Number(name?.sample || Number.NaN);
const isWholeLink = ({ sample }: Known) => /^https?:\/\//.test(sample ?? "");
const shown = ({ expression }: Known) => expression.replace(/^page\.(body\.?)?/, "") || "The whole reply";

export function isTried(names: Known[]): boolean {
  return names.some(isInBody);
}

/** Lists of rows first, and the longer before the shorter. */
export function likeliestLists(names: Known[]): Known[] {
  const hasRows = ({ columns }: Known) => Number(Boolean(columns?.length));
  return names
    .filter(({ type }) => type === "list")
    .toSorted((a, b) => hasRows(b) - hasRows(a) || (b.length ?? 0) - (a.length ?? 0));
}

export function listsIn(names: Known[]): { value: string; label: string }[] {
  return likeliestLists(names.filter(isInBody)).map((name) => ({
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
    next: template(name.expression),
    parameter: parameterFor(name),
    // A number called "offset" is where this page began.
    isLikely: isLikely && (isNext || (name.type === "text" && Number.isNaN(numberIn(name)))),
  };
}

function byCounting(names: Known[]): Way[] {
  const lists = names.filter(({ type }) => type === "list");
  // A number that is neither beside a list nor among the page's own facts counts something else.
  const holders = new Set(lists.map(parentOf));
  const fields = names.filter((name) => ABOUT_PAGES.test(parentOf(name)) || holders.has(parentOf(name)));
  const flag = (key: RegExp) => fields.find((name) => name.type === "boolean" && key.test(plainKey(name)));
  const number = (key: RegExp) => fields.find((name) => key.test(plainKey(name)) && numberIn(name) >= 0);
  const [more, last] = [flag(MORE), flag(LAST)];
  // "done": true may be said of a job, whose results still come in pages.
  const isJobDone = last && plainKey(last) === "done" && last.sample === "true";
  const [own, offset, pages] = [number(OWN_NUMBER), number(OWN_OFFSET), number(PAGES)];
  const longest = Math.max(0, ...lists.map(({ length }) => length ?? 0));
  // A count may be that of this page alone.
  const total = number(TOTAL) ?? (numberIn(number(COUNT)) > longest ? number(COUNT) : undefined);
  const until = [
    more && ` if ${more.expression}`,
    last && !isJobDone && ` if not ${last.expression}`,
    pages && ` if page.number < ${pages.expression}`,
    total && ` if page.seen < ${total.expression}`,
  ].find(Boolean);
  const counting = (label: string, expression: string, parameter: string, isLikely = false): Way => ({
    label,
    next: template(expression + (until ?? "")),
    parameter,
    isLikely,
  });
  const isByOffset = Boolean(until && offset && !own && !pages);
  // The step itself finds out if a service that is counted from 1 counts from 0.
  const numbers = own
    ? [counting("Page numbers", `${own.expression} + 1`, "page", true)]
    : [
        counting(FROM_ONE, "page.number + 1", "page", Boolean(until) && !isByOffset),
        counting("Page numbers, from 0", "page.number", "page"),
      ];
  const name = offset ? keyOf(offset) : "offset";
  return [...numbers, counting("An offset: the items so far", "page.seen", name, isByOffset)];
}

/** The likely ways first. */
export function waysIn(names: Known[]): Way[] {
  const fields = names.filter(isInBody);
  const headers = names.filter(({ expression }) => expression.startsWith("page.headers"));
  const given = [
    ...fields.filter(({ expression }) => expression !== BODY),
    ...headers.filter(({ expression }) => /next|cursor/.test(expression)),
  ]
    .filter(({ type }) => ["text", "number", "any"].includes(type))
    // A path beside a whole link may lack the start that all the service's addresses have.
    .toSorted((a, b) => Number(isWholeLink(b)) - Number(isWholeLink(a)))
    .map(byField);
  const likely = given.filter(({ isLikely }) => isLikely);
  return [
    // A link needs no guess at a parameter's name.
    ...likely.filter(({ parameter }) => !parameter),
    { ...BY_HEADER, isLikely: names.some(isLinkHeader) },
    ...likely.filter(({ parameter }) => parameter),
    ...byCounting([...fields, ...headers]),
    ...given.filter(({ isLikely }) => !isLikely),
    { label: "None: only the first page", next: template("null") },
  ];
}

/** Of a reply with very many fields, the headers and the status that follows them are not listed. */
export function lacksLinkHeader(names: Known[]): boolean {
  const areHeadersKnown = names.some(({ expression }) => expression === "page.status");
  return areHeadersKnown && !names.some(isLinkHeader);
}

/** Without a likely way, page numbers: the step fails if the service ignores them, and so cannot quietly read one page. */
export function firstWay(names: Known[]): Way | undefined {
  if (!isTried(names)) return undefined;
  const ways = waysIn(names);
  return ways.find(({ isLikely }) => isLikely) ?? ways.find(({ label }) => label === FROM_ONE);
}
