import { isNumber, type Json, parseJson } from "../../../api/json";

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
/** A fraction with more digits than this would be rounded, and a whole number that long is mostly a code. */
const MOST_DIGITS = 15;

/** The number, yes or no, null, list or object that typed text spells, if it does. Codes such as 007 stay text. */
export function spelledValue(typed: string): Json | undefined {
  const text = typed.trim();
  if (!NUMBER.test(text) && !/^(?:true$|false$|null$|\[|\{)/.test(text)) return undefined;
  const numbers = text.replace(/"(?:\\.|[^"\\])*"/g, "").match(/[\d.]+/g) ?? [];
  const long = numbers.filter((digits) => digits.replace(".", "").length > MOST_DIGITS);
  if (long.some((digits) => digits.includes(".") || NUMBER.test(text))) return undefined;
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function typeName(value: Json): string {
  if (value === null) return "null";
  if (isNumber(value)) return "a number";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "an object";
  return typeof value === "boolean" ? "yes or no" : "text";
}
