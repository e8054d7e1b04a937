import { at, client, unwrap } from "./client";
import type { operations } from "./schema";
import type { Schemas } from "./types";

export type Trail = Schemas["Trail"];
export type TrailItem = Schemas["TrailItem"];
export type StepSummary = Schemas["StepSummary"];

export function getTrail(id: string, item: number[]) {
  const query = { iteration: item.join(",") };
  return unwrap(client.GET("/api/runs/{id}/trail/", { params: { ...at(id), query } }));
}

export function getRunDocument(id: string) {
  return unwrap(client.GET("/api/runs/{id}/document/", { params: at(id) }));
}

export type Insight = Schemas["Insight"];
export type ColumnChoice = Pick<Insight, "columns" | "column" | "expected" | "is_flows" | "suggested">;

export function getInsight(
  id: string,
  query: operations["runs_insight_retrieve"]["parameters"]["query"],
  signal: AbortSignal,
) {
  return unwrap(client.GET("/api/runs/{id}/insight/", { params: { ...at(id), query }, signal }));
}

type Query = operations["runs_compare_retrieve"]["parameters"]["query"];

export type Comparison = Schemas["Comparison"];
export type Group = NonNullable<Query["show"]>;

export function getComparison(id: string, query: Query, signal: AbortSignal) {
  return unwrap(client.GET("/api/runs/{id}/compare/", { params: { ...at(id), query }, signal }));
}
