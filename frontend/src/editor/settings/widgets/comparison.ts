import type { Name } from "../../../api/types";
import { soleExpression, template } from "../../document/expressions";

type ValueType = Name["type"];
type Rule = {
  label: string;
  /** FIELD and VALUE stand for the two sides. */
  pattern: string;
  types: ValueType[];
  isNumeric?: boolean;
};

const SCALARS: ValueType[] = ["text", "number", "any"];
const HOLDERS: ValueType[] = ["text", "list", "any"];

// In the order offered; the first that suits a field is its default.
export const OPERATORS = {
  is: { label: "is", pattern: "FIELD == VALUE", types: SCALARS },
  isNot: { label: "is not", pattern: "FIELD != VALUE", types: SCALARS },
  contains: { label: "contains", pattern: "VALUE in FIELD", types: HOLDERS },
  lacks: { label: "does not contain", pattern: "VALUE not in FIELD", types: HOLDERS },
  above: { label: "is more than", pattern: "FIELD > VALUE", types: SCALARS, isNumeric: true },
  atLeast: { label: "is at least", pattern: "FIELD >= VALUE", types: SCALARS, isNumeric: true },
  below: { label: "is less than", pattern: "FIELD < VALUE", types: SCALARS, isNumeric: true },
  atMost: { label: "is at most", pattern: "FIELD <= VALUE", types: SCALARS, isNumeric: true },
  empty: { label: "is empty", pattern: "FIELD | length == 0", types: [...HOLDERS, "object"] },
  filled: { label: "is not empty", pattern: "FIELD | length > 0", types: [...HOLDERS, "object"] },
  yes: { label: "is yes", pattern: "FIELD", types: ["boolean", "any"] },
  no: { label: "is no", pattern: "not FIELD", types: ["boolean", "any"] },
} satisfies Record<string, Rule>;

export type Operator = keyof typeof OPERATORS;
export type Comparison = { field: string; operator: Operator; value: string | number };

const RULES = Object.entries(OPERATORS) as [Operator, Rule][];
const TEXT = String.raw`"(?:\\["\\]|[^"\\])*"|'[^'\\]*'`;
const PATH = String.raw`(?!(?:true|false|none|not)\b)[\p{L}_][\p{L}\p{N}_]*(?:\.[\p{L}\p{N}_]+|\[(?:\d+|${TEXT})\])*`;
const NUMBER = String.raw`-?\d+(?:\.\d+)?(?:e[+-]\d+)?`;

export function operatorsFor(type: ValueType): Operator[] {
  return RULES.filter(([, rule]) => rule.types.includes(type)).map(([operator]) => operator);
}

export function takesValue(operator: Operator): boolean {
  return OPERATORS[operator].pattern.includes("VALUE");
}

export function takesNumber(operator: Operator, type: ValueType): boolean {
  const rule: Rule = OPERATORS[operator];
  return rule.isNumeric === true || type === "number";
}

/** A sheet's cells are text, so a field that is not known to be a number is converted to be compared with one. */
export function writeComparison({ field, operator, value }: Comparison, type: ValueType): string {
  const isNumeric = takesValue(operator) && takesNumber(operator, type);
  const sides = {
    FIELD: isNumeric && type !== "number" ? `${field} | float` : field,
    VALUE: isNumeric ? String(Number(value) || 0) : `"${String(value).replace(/["\\]/g, "\\$&")}"`,
  };
  return template(
    OPERATORS[operator].pattern.replace(/FIELD|VALUE/g, (side) => sides[side as keyof typeof sides]),
  );
}

/** A condition on that name, keeping as much of the earlier comparison as suits it. */
export function comparing({ expression, type }: Name, earlier: Comparison | undefined): string {
  const offered = operatorsFor(type);
  const operator = offered.find((one) => one === earlier?.operator) ?? offered[0] ?? "is";
  return writeComparison({ field: expression, operator, value: earlier?.value ?? "" }, type);
}

function readLiteral(literal: string): string | number {
  return /^["']/.test(literal) ? literal.slice(1, -1).replace(/\\(.)/g, "$1") : Number(literal);
}

/** Undefined for a condition that the builder could not have written. */
export function readComparison(condition: unknown): Comparison | undefined {
  const expression = soleExpression(condition) ?? "";
  for (const [operator, { pattern, isNumeric }] of RULES) {
    const shape = pattern
      .replace("|", "\\|")
      .replace("FIELD", `(?<field>${PATH})${isNumeric ? String.raw`(?: \| float)?` : ""}`)
      .replace("VALUE", `(?<value>${isNumeric ? NUMBER : `${TEXT}|${NUMBER}`})`);
    const { field, value } = new RegExp(`^${shape}$`, "u").exec(expression)?.groups ?? {};
    if (field) return { field, operator, value: value === undefined ? "" : readLiteral(value) };
  }
  return undefined;
}
