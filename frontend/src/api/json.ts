/** Stands before a long number's digits while they pass through `JSON` as text. Random, so that no user's text has it. */
const MARK = `long${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
const TEXT_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** A whole number that JavaScript would round, such as a 19-digit id. A `bigint` would throw beside other numbers. */
export class LongNumber {
  constructor(readonly digits: string) {}

  toString(): string {
    return this.digits;
  }

  valueOf(): number {
    return Number(this.digits);
  }

  toJSON(): string {
    return MARK + this.digits;
  }
}

export type Json = null | boolean | number | LongNumber | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

const isRounded = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));

export function exactNumber(text: string): number | LongNumber {
  const plain = text.trim().replace(/^\+/, "").replace(/\.0*$/, "");
  return isRounded(plain) ? new LongNumber(String(BigInt(plain))) : Number(text);
}

export function mayHoldLongNumber(json: string): boolean {
  return /(?:^|[:,[])\s*-?\d{16}/.test(json);
}

/** `JSON.parse` for whatever may hold a user's values: no whole number is rounded. */
export function parseJson(json: string): Json {
  // First as it is, so that an error names a position in the text that the user sees.
  const value = JSON.parse(json);
  if (!mayHoldLongNumber(json)) return value;
  const marked = json.replace(TEXT_OR_NUMBER, (token) => (isRounded(token) ? `"${MARK}${token}"` : token));
  return JSON.parse(marked, (_, entry) =>
    typeof entry === "string" && entry.startsWith(MARK) ? new LongNumber(entry.slice(MARK.length)) : entry,
  );
}

/** `JSON.stringify` for whatever is shown, sent or stored. Undefined gives no text. */
export function writeJson(value: unknown, indent?: number): string {
  return (JSON.stringify(value, null, indent) ?? "").replace(MARKED, "$1");
}

export function isNumber(value: unknown): value is number | LongNumber {
  return typeof value === "number" || value instanceof LongNumber;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isNumber(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function textsIn(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((entry) => typeof entry === "string") : [];
}

/** Sets a key in its place, or removes it when the value is undefined. */
export function withKey<T extends object>(object: T, key: string, value: unknown): T {
  if (value !== undefined) return { ...object, [key]: value };
  return Object.fromEntries(Object.entries(object).filter(([name]) => name !== key)) as T;
}

export function withKeyRenamed(object: JsonObject, from: string, to: string): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key === from ? to : key, value]));
}

export function sameJson(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** Text as it is, a missing value as nothing, and anything else as JSON. */
export function valueText(value: unknown, indent?: number): string {
  return typeof value === "string" ? value : writeJson(value, indent);
}

/** As `valueText`, for a field or a cell, where null is empty too. */
export function asText(value: unknown): string {
  return valueText(value ?? undefined);
}
