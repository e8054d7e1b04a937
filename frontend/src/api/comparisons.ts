import { at, client, unwrap } from "./client";
import type { operations } from "./schema";
import type { Schemas } from "./types";

type Query = operations["runs_compare_retrieve"]["parameters"]["query"];

export type Comparison = Schemas["Comparison"];
export type Group = NonNullable<Query["show"]>;

export function getComparison(id: string, query: Query, signal: AbortSignal) {
  return unwrap(client.GET("/api/runs/{id}/compare/", { params: { ...at(id), query }, signal }));
}
