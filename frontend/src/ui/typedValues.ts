import { exactNumber, isObject, type Json, type LongNumber, parseJson } from "../api/json";

/** What typed text means, or why it means nothing yet. */
export type Reading<T> = { value: T; refusal?: string } | { refusal: string };

export function readJson(text: string): Reading<Json | undefined> {
  try {
    return { value: text.trim() ? parseJson(text) : undefined };
  } catch (error) {
    return { refusal: `This is not JSON: ${(error as Error).message}.` };
  }
}

export function readJsonNumber(text: string): Reading<number | LongNumber> {
  const isNumber = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?$/i.test(text.trim());
  return isNumber ? { value: exactNumber(text) } : { refusal: "Enter a number, without separators." };
}

const YES_NO = new Map([
  ["yes", true],
  ["true", true],
  ["no", false],
  ["false", false],
]);

/** What text typed for an input of this type means. */
export function readInputValue(type: Json | undefined, text: string): Reading<Json | undefined> {
  if (type === "text") return { value: text };
  if (type === "number") return readJsonNumber(text);
  if (type === "boolean") {
    const value = YES_NO.get(text.trim().toLowerCase());
    return value === undefined ? { refusal: "Enter yes or no." } : { value };
  }
  const json = readJson(text);
  const value = "value" in json ? json.value : undefined;
  if (type === "list")
    return Array.isArray(value) ? json : { refusal: 'Enter a JSON list, such as ["a", "b"].' };
  if (type === "object")
    return isObject(value) ? json : { refusal: 'Enter a JSON object, such as {"a": 1}.' };
  return { value: value === undefined ? text : value };
}
