import { at, client, unwrap } from "./client";
import { listed } from "./queryClient";
import type { Schemas } from "./types";

export type VersionSummary = Schemas["VersionSummary"];

const LISTS = ["flows", "runs"];

/** The copy has the flow's draft and files, unless others are given. */
export function duplicateFlow(id: string, body: Schemas["Duplicate"] = {}) {
  return listed(unwrap(client.POST("/api/flows/{id}/duplicate/", { params: at(id), body })), ...LISTS);
}

export async function deleteFlow(id: string, force: boolean): Promise<void> {
  await listed(
    unwrap(client.DELETE("/api/flows/{id}/", { params: { ...at(id), query: { force } } })),
    ...LISTS,
  );
}

export function restoreFlow(id: string) {
  return listed(unwrap(client.POST("/api/flows/{id}/restore/", { params: at(id) })), ...LISTS);
}

export function listVersions(id: string, query: { trials: boolean; limit: number; offset: number }) {
  return unwrap(client.GET("/api/flows/{id}/versions/", { params: { ...at(id), query } }));
}

export function getVersion(id: string, number: number) {
  return unwrap(client.GET("/api/flows/{id}/versions/{number}/", { params: { path: { id, number } } }));
}

export function keepVersion(id: string) {
  return unwrap(client.POST("/api/flows/{id}/versions/", { params: at(id) }));
}
