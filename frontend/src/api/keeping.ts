import { client, unwrap } from "./client";
import { queryClient } from "./queryClient";
import type { Schemas } from "./types";

export type VersionSummary = Schemas["VersionSummary"];

const at = (id: string) => ({ path: { id } });

/** Gives the result once the lists on screen show it. */
async function listed<T>(change: Promise<T>): Promise<T> {
  const result = await change;
  await Promise.all(["flows", "runs"].map((list) => queryClient.invalidateQueries({ queryKey: [list] })));
  return result;
}

/** The copy has the flow's attachments, and its draft unless a document is given. */
export function duplicateFlow(id: string, document?: unknown) {
  return listed(unwrap(client.POST("/api/flows/{id}/duplicate/", { params: at(id), body: { document } })));
}

export async function deleteFlow(id: string, force: boolean): Promise<void> {
  await listed(unwrap(client.DELETE("/api/flows/{id}/", { params: { ...at(id), query: { force } } })));
}

export function restoreFlow(id: string) {
  return listed(unwrap(client.POST("/api/flows/{id}/restore/", { params: at(id) })));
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
