import { at, client, unwrap } from "./client";
import { writeJson } from "./json";
import type { Schemas } from "./types";

export type Key = string | number;
export type ValuePage = Schemas["ValuePage"];
export type Sheet = Schemas["Sheet"];
export type ValueFormat = "xlsx" | "csv" | "plain-csv" | "jsonl";

/** Where a value of a run is. With only `run`, it is the run's output. */
export interface Place {
  run: string;
  step?: string;
  /** `set_aside` is a list step's, and `item` a loop's. */
  part?: "output" | "set_aside" | "item";
  iteration?: number[];
  path?: Key[];
}

function queryOf({ step, part, iteration, path }: Place) {
  return { step, part, iteration: iteration?.join(",") || undefined, path: path && writeJson(path) };
}

export function getValue(place: Place, page: { offset?: number; limit?: number; headers?: boolean }) {
  const query = { ...queryOf(place), ...page };
  return unwrap(client.GET("/api/runs/{id}/value/", { params: { ...at(place.run), query } }));
}

export function valueAddress(place: Place, format: ValueFormat, columns?: object): string {
  const given = Object.entries({ ...queryOf(place), format, ...columns }).filter(([, text]) => text);
  return `/api/runs/${place.run}/value/export/?${new URLSearchParams(given as string[][])}`;
}
