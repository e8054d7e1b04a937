import { client, unwrap } from "../../api/client";
import type { operations } from "../../api/schema";
import type { Schemas } from "../../api/types";

type Query = operations["runs_compare_retrieve"]["parameters"]["query"];

export type Comparison = Schemas["Comparison"];
export type Group = NonNullable<Query["show"]>;

export function getComparison(id: string, query: Query, signal: AbortSignal) {
  return unwrap(client.GET("/api/runs/{id}/compare/", { params: { path: { id }, query }, signal }));
}
