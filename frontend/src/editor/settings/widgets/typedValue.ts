import type { Json } from "../../../api/json";

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
/** A browser's numbers hold no more digits than this without changing them. */
const MOST_DIGITS = 15;

/** The number, yes or no, null, list or object that typed text spells, if it does. Codes such as 007 stay text. */
export function spelledValue(typed: string): Json | undefined {
  const text = typed.trim();
  if (!NUMBER.test(text) && !/^(?:true$|false$|null$|\[|\{)/.test(text)) return undefined;
  const numbers = text.replace(/"(?:\\.|[^"\\])*"/g, "").match(/[\d.]+/g) ?? [];
  if (numbers.some((digits) => digits.replace(".", "").length > MOST_DIGITS)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function typeName(value: Json): string {
  if (value === null) return "null";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "an object";
  return typeof value === "number" ? "a number" : typeof value === "boolean" ? "yes or no" : "text";
}
