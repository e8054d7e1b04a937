// A fallback stands in for its step's output, so it needs the fields that later steps read of that.
import { asObject, isObject, type Json, sameJson, withKey } from "../../api/json";

export type Leaf = { path: string[]; value: Json };

/** Each value that is no object, with the keys that lead to it. */
export function leavesOf(value: Json, path: string[] = []): Leaf[] {
  return isObject(value)
    ? Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]))
    : [{ path, value }];
}

export function withLeaf(value: Json, [key, ...rest]: string[], leaf: Json): Json {
  if (key === undefined) return leaf;
  return withKey(asObject(value), key, withLeaf(asObject(value)[key] ?? null, rest, leaf));
}

/** For a step whose output has changed its fields. One that is gone stays only if the user has filled it in. */
export function followed(value: Json, before: Json, blank: Json): Json {
  if (sameJson(value, before)) return blank;
  const isLeftOver = ([key, inner]: [string, Json]) =>
    !Object.hasOwn(asObject(blank), key) && sameJson(inner, asObject(before)[key]);
  const kept = isObject(value)
    ? Object.fromEntries(Object.entries(value).filter((field) => !isLeftOver(field)))
    : value;
  return completed(kept, blank);
}

/** With the fields of `blank` that it lacks. What the user has filled in stays. */
export function completed(value: Json | undefined, blank: Json): Json {
  if (value === undefined || (isObject(blank) && (value === null || value === ""))) return blank;
  if (!isObject(value) || !isObject(blank)) return value;
  const fields = Object.entries(blank).map(([key, inner]) => [
    key,
    completed(Object.hasOwn(value, key) ? value[key] : undefined, inner),
  ]);
  return { ...value, ...Object.fromEntries(fields) };
}
