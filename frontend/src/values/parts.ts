import { isObject, type JsonObject } from "../api/json";
import type { Key, Place, ValuePage } from "../api/values";
import { isFileValue } from "../documents/file";

/** Stands for a text, a list or an object of which the server has sent only the start. */
export class Excerpt {
  constructor(
    readonly start: unknown,
    /** The characters, entries or fields of the whole. */
    readonly length: number,
  ) {}

  /** Wherever the value around it is written as JSON. */
  toJSON(): unknown {
    if (typeof this.start === "string") return `${this.start}…`;
    return Array.isArray(this.start) ? ["…"] : this.start;
  }
}

function marked(value: unknown, [key, ...rest]: Key[], length: number): unknown {
  if (key === undefined) return new Excerpt(value, length);
  const holder = value as Record<Key, unknown>;
  const inner = marked(holder[key], rest, length);
  return Array.isArray(value)
    ? value.map((old, at) => (at === key ? inner : old))
    : { ...holder, [key]: inner };
}

/** The page's value with an `Excerpt` for each of its cuts. Inner ones are listed first. */
export function withExcerpts({ value, cuts }: ValuePage): unknown {
  return cuts.reduce((whole, { path, length }) => marked(whole, path as Key[], length), value);
}

export function inside(place: Place | undefined, ...keys: Key[]): Place | undefined {
  return place && { ...place, path: [...(place.path ?? []), ...keys] };
}

/** Whether it has fields to show. A file is one value, though it is written as an object. */
export function isRecord(value: unknown): value is JsonObject {
  return isObject(value) && !isFileValue(value) && !(value instanceof Excerpt);
}

export function isLongList(value: unknown): value is Excerpt {
  return value instanceof Excerpt && Array.isArray(value.start);
}

/** The text, or as much of it as is here. */
export function textIn(value: unknown): string | undefined {
  const start = value instanceof Excerpt ? value.start : value;
  return typeof start === "string" ? start : undefined;
}
