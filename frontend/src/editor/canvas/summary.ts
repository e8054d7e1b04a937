import { asObject, asText, isObject, type Json, textsIn, writeJson } from "../../api/json";
import type { Attachment, Kind } from "../../api/types";
import { formatCount, formatPlural } from "../../ui/format";
import { soleExpression } from "../document/expressions";
import { inputsOf } from "../document/inputs";
import { type FlowDocument, type FlowNode, isListStep } from "../document/model";

/** The first comment, or else how `main` is called. */
function codeSummary(source: string): string {
  return (/^[ \t]*# *(.+)/m.exec(source) ?? /\bdef +(main\([^)]*\))/.exec(source))?.[1] ?? source;
}

/** An expression on a row, with its columns by their bare names and without the filters that the builder adds. */
function onRow(setting: Json | undefined): string {
  const bare = (text: string) =>
    (soleExpression(text) ?? text)
      .replace(/^(.+) != null and (?=\1)/, "")
      .replace(/(?<![\w.])item(?:\.|\["((?:\\.|[^"\\])*)"\])/g, "$1")
      .replace(/ \| (?:lower|float)\b/g, "")
      .replace(/ (?:!= null|not in \[null, \[\], \{\}\])$/, " is not empty")
      .replace(/ (?:== null|in \[null, \[\], \{\}\])$/, " is empty");
  return textsIn([setting].flat()).map(bare).join(", ");
}

/** Empty while the step lacks what it needs. */
function listSummary({ kind, config = {} }: FlowNode): string {
  const [by, field] = [onRow(config.by), asText(config.field)];
  if (kind === "filter") return onRow(config.if);
  if (kind === "dedupe") return `by ${by || "the whole row"}`;
  if (kind === "lookup") return by && `${by} in ${soleExpression(config.table) ?? "a list"}`;
  if (kind === "flatten") return `a row for each ${field ? `of ${field}` : "inner entry"}`;
  if (kind === "split")
    return typeof config.size === "number"
      ? `${field || "each text"}, by ${formatCount(config.size)} characters`
      : field;
  return by && `by ${by}${config.descending === true ? ", descending" : ""}`;
}

/** The line under a card's title. */
export function cardSummary(
  flow: FlowDocument,
  attached: Attachment[] | undefined,
  node: FlowNode,
  kind?: Kind,
): string {
  if (!kind) return `Unknown kind “${node.kind}”`;
  if (node.kind === "start") {
    const described = Object.entries(inputsOf(flow)).map(([name, declared]) => {
      if (!attached) return name;
      const file = attached.find(({ input }) => input === name);
      if (file) return `${name}: ${file.name}`;
      return declared.type === "list" && !("default" in declared) ? `${name}: no file yet` : name;
    });
    return described.join(", ") || "No inputs";
  }
  if (isListStep(node)) return listSummary(node);
  const fields = Object.keys(asObject(asObject(node.config?.schema).properties));
  if (fields.length) return `→ ${fields.join(", ")}`;
  if (kind.summary === null) return kind.description;
  const value = node.config?.[kind.summary];
  if (node.kind === "code" && typeof value === "string") return codeSummary(value);
  if (isObject(value)) return Object.keys(value).join(", ");
  if (typeof value === "string") return soleExpression(value) ?? value;
  return value === undefined || value === null ? "" : writeJson(value);
}

/** Which of a Model step's cost settings are on, in a word or two each. */
export function costSummary({ kind, parent, config = {} }: FlowNode): string {
  if (kind !== "llm") return "";
  const { share_identical, rows_per_call, tier, reasoning_effort } = config;
  return [
    share_identical === true && parent && "identical once",
    typeof rows_per_call === "number" && rows_per_call > 1 && `${formatCount(rows_per_call)} a call`,
    asText(tier),
    reasoning_effort && `effort ${asText(reasoning_effort)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** What a loop's header says after its source. `listLength` is that of a Linked loop's list, if it is known. */
export function loopSummary(loop: FlowNode, listLength: number | undefined): string {
  const { mode, count, limit, concurrency, on_error, until } = loop.config ?? {};
  const length = mode !== "count" ? listLength : typeof count === "number" ? count : undefined;
  const isCut = typeof limit === "number" && limit < (length ?? Number.POSITIVE_INFINITY);
  const end = soleExpression(until);
  const pace =
    typeof concurrency === "number" && concurrency > 1
      ? `${formatCount(concurrency)} at once`
      : "one at a time";
  return [
    length !== undefined &&
      `${end ? "up to " : ""}${formatPlural(length, mode === "count" ? "time" : "item")}`,
    isCut && `first ${formatCount(limit)}`,
    end ? `until ${end}` : pace,
    on_error === "continue" && "continue on error",
  ]
    .filter(Boolean)
    .join(" · ");
}
