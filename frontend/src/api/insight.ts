import { at, client, unwrap } from "./client";
import type { operations } from "./schema";
import type { Schemas } from "./types";

export type Insight = Schemas["Insight"];
export type ColumnChoice = Pick<Insight, "columns" | "column" | "suggested">;

export function getInsight(
  id: string,
  query: operations["runs_insight_retrieve"]["parameters"]["query"],
  signal: AbortSignal,
) {
  return unwrap(client.GET("/api/runs/{id}/insight/", { params: { ...at(id), query }, signal }));
}
