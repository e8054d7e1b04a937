import type { Name } from "../../../api/types";
import { expressionSpans, template } from "../../document/expressions";

const PATH_AT_END = /[\p{L}_][\p{L}\p{N}_]*(?:\.[\p{L}\p{N}_]*|\[(?:"(?:\\.|[^"\\])*"?|\d*)\]?)*$/u;
const PATH_AT_START = /^(?:\.?[\p{L}\p{N}_]+|\["(?:\\.|[^"\\])*"\])*/u;
const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;

/** The expression that a place in a template is in: its text up to there, and whether it has its `}}`. */
function expressionAt(text: string, at: number): { code: string; isClosed: boolean } | undefined {
  const spans = expressionSpans(text.slice(0, at));
  const opening = text.indexOf("{{", spans.at(-1)?.to ?? 0);
  if (opening < 0 || opening + 2 > at) return undefined;
  // The braces that close a later expression are not this one's.
  const [own] = expressionSpans(text.slice(opening));
  if (own && at > opening + own.to - 2) return undefined;
  return {
    code: text.slice(opening + 2, at),
    isClosed: own !== undefined && /^[^{]*\}\}/.test(text.slice(at)),
  };
}

/** What goes into a template at that place for it to read a name. */
export function insertionAt(text: string, at: number, expression: string): string {
  return expressionAt(text, at) ? expression : template(expression);
}

export type Offer = {
  /** The part of a name that is there already. */
  from: number;
  to: number;
  /** Best first, each with the text that replaces that part. */
  names: { name: Name; insert: string }[];
};

function letters(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** The names that suit what is being typed. Unless asked for, they come only after `{{` or once a name is begun. */
export function offerAt(text: string, at: number, names: Name[], isAsked = false): Offer | undefined {
  const expression = expressionAt(text, at);
  if (!expression) return undefined;
  const typed = PATH_AT_END.exec(expression.code)?.[0] ?? "";
  const before = expression.code.slice(0, expression.code.length - typed.length);
  const isNoName = /["']|\|\s*$|\bis(?: not)?\s+$/.test(before.replace(QUOTED, ""));
  if (isNoName || (!typed && before.trim() && !isAsked)) return undefined;

  // Punctuation is ignored, so that `item.first` finds `item["First Name"]`.
  const wanted = letters(typed);
  const rank = ({ expression: whole, label }: Name) =>
    [whole === typed, letters(label).startsWith(wanted), letters(whole).includes(wanted)].indexOf(true);
  const [lead, closing] = [before ? "" : " ", expression.isClosed ? "" : " }}"];
  const rest = expression.isClosed ? (PATH_AT_START.exec(text.slice(at))?.[0] ?? "") : "";
  return {
    from: at - typed.length,
    to: at + rest.length,
    names: names
      .filter((name) => rank(name) >= 0 && !(/[.[]$/.test(typed) && name.expression === typed.slice(0, -1)))
      .toSorted((a, b) => rank(a) - rank(b))
      .map((name) => ({ name, insert: lead + name.expression + closing })),
  };
}
