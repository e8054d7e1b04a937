// A fallback stands in for its step's output, so it needs the fields that later steps read of that.
import { asObject, isObject, type Json, sameJson, withKey } from "../../api/json";
import { soleExpression } from "./expressions";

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

/** One value in place of fields: a text is kept in the first field that holds text. */
function spread(value: Json, blank: Json): Json {
  const leaf = leavesOf(blank).find((each) => typeof each.value === "string");
  return leaf && typeof value === "string" && value ? withLeaf(blank, leaf.path, value) : blank;
}

/** For a step whose output has changed its fields. One that is gone stays only if the user has filled it in. */
export function followed(value: Json, before: Json, blank: Json): Json {
  if (sameJson(value, before)) return blank;
  if (typeof before === "string" && isObject(blank) && !isObject(value)) return spread(value, blank);
  const isLeftOver = ([key, inner]: [string, Json]) =>
    !Object.hasOwn(asObject(blank), key) && sameJson(inner, asObject(before)[key]);
  const kept = isObject(value)
    ? Object.fromEntries(Object.entries(value).filter((field) => !isLeftOver(field)))
    : value;
  return completed(kept, blank);
}

/** With the fields of `blank` that it lacks. What the user has filled in stays. */
export function completed(value: Json | undefined, blank: Json): Json {
  if (value === undefined) return blank;
  // An expression may give all the fields.
  if (!isObject(blank) || soleExpression(value)) return value;
  if (!isObject(value)) return leavesOf(blank).length || !value ? spread(value, blank) : value;
  const fields = Object.entries(blank).map(([key, inner]) => [
    key,
    completed(Object.hasOwn(value, key) ? value[key] : undefined, inner),
  ]);
  return { ...value, ...Object.fromEntries(fields) };
}
