export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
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
  if (value === undefined) return "";
  return typeof value === "string" ? value : JSON.stringify(value, null, indent);
}

/** As `valueText`, for a field or a cell, where null is empty too. */
export function asText(value: unknown): string {
  return valueText(value ?? undefined);
}

const TEXT_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** The JSON with each whole number that JavaScript would round, such as a 19-digit id, turned into its digits. */
export function withExactIntegers(json: string): string {
  if (!/(?:^|[:,[])\s*-?\d{16}/.test(json)) return json;
  const isRounded = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return json.replace(TEXT_OR_NUMBER, (token) => (isRounded(token) ? `"${token}"` : token));
}
