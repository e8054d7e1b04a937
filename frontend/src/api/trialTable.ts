import { at, client, unwrap } from "./client";
import { listed } from "./queryClient";
import type { operations } from "./schema";
import type { Schemas } from "./types";

export type TrialTable = Schemas["TrialTable"];
export type Side = Schemas["TrialSide"];
export type TrialRow = Schemas["TrialRow"];
export type Answer = Schemas["TrialAnswer"];
export type Variant = Schemas["TriedVariant"];
export type TableQuery = NonNullable<operations["flows_trial_table_retrieve"]["parameters"]["query"]>;

/** Begins the key of each of the table's queries. */
export const TRIAL_TABLE = "trial table";

export async function getTrialTable(id: string, query: TableQuery, signal: AbortSignal) {
  const params = { ...at(id), query };
  return (await unwrap(client.GET("/api/flows/{id}/trial-table/", { params, signal }))).table;
}

export function getVariants(id: string, node: string) {
  return unwrap(client.GET("/api/flows/{id}/variants/", { params: { ...at(id), query: { node } } }));
}

export function saveVariant(id: string, { letter, ...body }: Schemas["NewVariant"] & { letter?: string }) {
  const params = at(id);
  const saved = letter
    ? client.PUT("/api/flows/{id}/variants/", { params, body: { ...body, letter } })
    : client.POST("/api/flows/{id}/variants/", { params, body });
  return listed(unwrap(saved), TRIAL_TABLE);
}

export function removeVariant(id: string, query: { node: string; letter: string }) {
  return listed(
    unwrap(client.DELETE("/api/flows/{id}/variants/", { params: { ...at(id), query } })),
    TRIAL_TABLE,
  );
}
