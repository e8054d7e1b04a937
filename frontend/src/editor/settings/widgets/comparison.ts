// What the condition builder writes must be right whatever the field turns out to hold, since a step that has not
// run yet, a variable and a sheet's cell do not tell.

import { exactNumber } from "../../../api/json";
import type { Name } from "../../../api/types";
import { readJsonNumber } from "../../../ui/typedValues";
import { soleExpression, template } from "../../document/expressions";

type ValueType = Name["type"];

/** How a typed value is written. `amount` is text that the engine reads as it does a cell, and `folded` is text in lower case. */
type Literal = "number" | "amount" | "text" | "folded" | "date";

type Form = {
  /** FIELD and VALUE stand for the two sides. */
  pattern: string;
  literal?: Literal;
  /** Without this, the form suits every value. */
  suits?: (value: string, type: ValueType) => boolean;
};

type Rule = {
  label: string;
  types: ValueType[];
  input?: "text" | "number" | "date";
  /** The first that suits is written. Any is read. */
  forms: Form[];
};

const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?`;
const GROUPED = [
  String.raw`[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?`,
  String.raw`[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?`,
  String.raw`[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?`,
  String.raw`[1-9]\d{0,2}(?:[ ']\d{3})+(?:[.,]\d+)?`,
  String.raw`\d+(?:[.,]\d+)?`,
].join("|");
/** The common ways in which a cell spells a number. */
const AMOUNT = `-?(?:[$€£¥] ?(?:${GROUPED})|(?:${GROUPED})(?: ?[%$€£¥])?)`;
const TEXT = String.raw`"(?:\\["\\]|[^"\\])*"|'[^'\\]*'`;
const PATH = String.raw`(?!(?:true|false|none|null|not)\b)[\p{L}_][\p{L}\p{N}_]*(?:\.[\p{L}\p{N}_]+|\[(?:\d+|${TEXT})\])*`;
const LITERALS: Record<Literal, string> = {
  number: `(?<value>${NUMBER}(?:e[+-]?\\d+)?)`,
  amount: `(?<value>"${AMOUNT}")`,
  text: `(?<value>${TEXT})`,
  folded: String.raw`(?<value>${TEXT})(?<lowered> \| lower)?`,
  date: String.raw`(?<value>"\d{4}-\d\d-\d\d")`,
};
const SCALARS: ValueType[] = ["text", "number", "any"];
const TEXTS: ValueType[] = ["text", "any"];
const HOLDERS: ValueType[] = [...TEXTS, "list"];

const isNumber = (value: string) => new RegExp(`^${NUMBER}$`).test(value.trim());
const isAmount = (value: string) => new RegExp(`^${AMOUNT}$`).test(value.trim());
/** Not a code such as 007, and without a currency, which reading it as a number would ignore. */
const isGrouped = (value: string) => new RegExp(`^-?(?!0\\d)(?:${GROUPED})$`).test(value.trim());
const hasCase = (value: string) => value.toLowerCase() !== value.toUpperCase();

function equality(label: string, sign: string, among: string): Rule {
  const spelledBoolean = (word: string, boolean: string): Form => ({
    pattern: `FIELD | lower ${among} [VALUE, "${boolean}"]`,
    literal: "folded",
    suits: (value, type) => type === "any" && value.toLowerCase() === word,
  });
  const forms: Form[] = [
    { pattern: `FIELD ${sign} VALUE`, literal: "number", suits: isNumber },
    { pattern: `FIELD ${sign} VALUE | float`, literal: "amount", suits: isGrouped },
    { pattern: `FIELD ${sign} VALUE`, literal: "text", suits: (value) => !hasCase(value) },
    spelledBoolean("yes", "true"),
    spelledBoolean("no", "false"),
    { pattern: `FIELD | lower ${sign} VALUE`, literal: "folded" },
  ];
  return { label, types: SCALARS, input: "text", forms };
}

function containment(label: string, among: string): Rule {
  const forms: Form[] = [
    { pattern: `VALUE ${among} FIELD | lower`, suits: (_, type) => type === "text" },
    { pattern: `VALUE ${among} FIELD | map("lower")`, suits: (_, type) => type === "list" },
    { pattern: `VALUE ${among} (FIELD | map("lower") if FIELD is list else FIELD | lower)` },
  ];
  return {
    label,
    types: HOLDERS,
    input: "text",
    forms: forms.map((form) => ({ ...form, literal: "folded" })),
  };
}

function exact(label: string, pattern: string, types: ValueType[] = []): Rule {
  return { label, types, input: "text", forms: [{ pattern, literal: "text" }] };
}

function ordering(label: string, sign: string): Rule {
  const forms: Form[] = [
    { pattern: `FIELD ${sign} VALUE`, literal: "number", suits: (value) => !readJsonNumber(value).refusal },
    { pattern: `FIELD ${sign} VALUE | float`, literal: "amount" },
    { pattern: `FIELD | float ${sign} VALUE`, literal: "number" },
  ];
  return { label, types: SCALARS, input: "number", forms };
}

/** By the day, so that an afternoon is not after its own date. */
function dating(label: string, sign: string): Rule {
  const pattern = `FIELD | format_date("%Y-%m-%d") ${sign} VALUE`;
  return { label, types: TEXTS, input: "date", forms: [{ pattern, literal: "date" }] };
}

function emptiness(label: string, sign: string, among: string, byLength: string): Rule {
  const forms: Form[] = [
    { pattern: `FIELD ${sign} null`, suits: (_, type) => type === "text" || type === "number" },
    { pattern: `FIELD ${among} [null, [], {}]` },
    { pattern: `FIELD | length ${byLength} 0` },
  ];
  return { label, types: [...SCALARS, "list", "object"], forms };
}

function answer(label: string, ...patterns: string[]): Rule {
  return { label, types: [...TEXTS, "boolean"], forms: patterns.map((pattern) => ({ pattern })) };
}

// In the order offered; the first that suits a field is its default. One without types is only ever read.
export const OPERATORS = {
  is: equality("is", "==", "in"),
  isNot: equality("is not", "!=", "not in"),
  contains: containment("contains", "in"),
  lacks: containment("does not contain", "not in"),
  above: ordering("is more than", ">"),
  atLeast: ordering("is at least", ">="),
  below: ordering("is less than", "<"),
  atMost: ordering("is at most", "<="),
  empty: emptiness("is empty", "==", "in", "=="),
  filled: emptiness("is not empty", "!=", "not in", ">"),
  yes: answer("is yes", "FIELD == true", "FIELD"),
  no: answer("is no", "FIELD == false", "not FIELD"),
  on: dating("is on the date", "=="),
  before: dating("is before", "<"),
  after: dating("is after", ">"),
  onOrBefore: dating("is on or before", "<="),
  onOrAfter: dating("is on or after", ">="),
  exactly: exact("is exactly", "FIELD == VALUE", TEXTS),
  notExactly: exact("is not exactly", "FIELD != VALUE"),
  containsExactly: exact("contains exactly", "VALUE in FIELD"),
  lacksExactly: exact("does not contain exactly", "VALUE not in FIELD"),
} satisfies Record<string, Rule>;

export type Operator = keyof typeof OPERATORS;
/** The value is as typed, so that a long number keeps its digits. */
export type Comparison = { field: string; operator: Operator; value: string };

const RULES = Object.entries(OPERATORS) as [Operator, Rule][];

export function operatorsFor(type: ValueType): Operator[] {
  return RULES.filter(([, rule]) => rule.types.includes(type)).map(([operator]) => operator);
}

/** Why the operator cannot take this value, if it cannot. */
export function valueRefusal(operator: Operator, value: string): string | undefined {
  const { input } = OPERATORS[operator];
  if (input === "number")
    return readJsonNumber(value).refusal && !isAmount(value)
      ? "Enter a number, such as 1000 or 1,200.50."
      : undefined;
  return input === "date" && !/^\d{4}-\d\d-\d\d$/.test(value) ? "Enter a whole date." : undefined;
}

/** With another operator, and the same value if that can take it. */
export function withOperator(comparison: Comparison, operator: Operator): Comparison {
  if (!valueRefusal(operator, comparison.value)) return { ...comparison, operator };
  const today = new Date().toLocaleDateString("sv");
  return { ...comparison, operator, value: OPERATORS[operator].input === "date" ? today : "0" };
}

function writeLiteral(value: string, literal?: Literal): string {
  if (literal === "number") return isNumber(value) ? value.trim() : String(exactNumber(value));
  if (literal === "amount") return `"${value.trim()}"`;
  const quoted = `"${value.replace(/["\\]/g, "\\$&")}"`;
  return literal === "folded" && value !== value.toLowerCase() ? `${quoted} | lower` : quoted;
}

/** With `bearsBlanks`, an empty cell is not more, less, earlier or later than anything. Otherwise it fails the step. */
export function writeComparison(
  { field, operator, value }: Comparison,
  type: ValueType,
  bearsBlanks = false,
): string {
  const { input, forms } = OPERATORS[operator];
  const held = bearsBlanks && type === "list" ? "any" : type;
  const { pattern = "", literal } = forms.find(({ suits }) => suits?.(value, held) ?? true) ?? {};
  const guard = bearsBlanks && (input === "number" || input === "date") ? "FIELD != null and " : "";
  return template(
    (guard + pattern).replace(/FIELD|VALUE/g, (side) =>
      side === "FIELD" ? field : writeLiteral(value, literal),
    ),
  );
}

/** A condition on that name, keeping as much of the earlier comparison as suits it. */
export function comparing(
  { expression, type }: Name,
  earlier: Comparison | undefined,
  bearsBlanks = false,
): string {
  const offered = operatorsFor(type);
  const operator = offered.find((one) => one === earlier?.operator) ?? offered[0] ?? "is";
  return writeComparison({ field: expression, operator, value: earlier?.value ?? "" }, type, bearsBlanks);
}

function readForm(
  expression: string,
  { pattern, literal = "text", suits }: Form,
): Omit<Comparison, "operator"> | undefined {
  const shape = pattern
    .replace(/[|()[\]{}]/g, "\\$&")
    .replace("FIELD", `(?<field>${PATH})`)
    .replaceAll("FIELD", String.raw`\k<field>`)
    .replace("VALUE", () => LITERALS[literal]);
  const { field, value: written, lowered } = new RegExp(`^${shape}$`, "u").exec(expression)?.groups ?? {};
  if (!field || written === undefined) return field ? { field, value: "" } : undefined;
  const value = literal === "number" ? written : written.slice(1, -1).replace(/\\(.)/g, "$1");
  // Quoted digits are not "is 3", and capitals beside `| lower` never match.
  const isOther =
    literal === "text"
      ? suits && (hasCase(value) || isGrouped(value))
      : literal === "folded" && !lowered && value !== value.toLowerCase();
  return isOther ? undefined : { field, value };
}

/** Undefined for a condition that the builder cannot show. */
export function readComparison(condition: unknown, bearsBlanks = false): Comparison | undefined {
  const expression = soleExpression(condition) ?? "";
  for (const [operator, { input, forms }] of RULES) {
    const mayGuard = bearsBlanks && (input === "number" || input === "date");
    const guarded = mayGuard
      ? forms.map((form) => ({ ...form, pattern: `FIELD != null and ${form.pattern}` }))
      : [];
    const read = [...forms, ...guarded].map((form) => readForm(expression, form)).find(Boolean);
    if (read) return { ...read, operator };
  }
  return undefined;
}
