import { client, unwrap } from "../../api/client";
import type { Pass } from "../../api/runs";

export type Place = { loop: string; index: number };

const at = (id: string) => ({ path: { id } });

export function getSince(id: string) {
  return unwrap(client.GET("/api/runs/{id}/since/", { params: at(id) }));
}

export function getFailedCalls(id: string, query: Pass) {
  return unwrap(client.GET("/api/runs/{id}/failed-calls/", { params: { ...at(id), query } }));
}

export function getEdit(id: string, query: Place) {
  return unwrap(client.GET("/api/runs/{id}/edit/", { params: { ...at(id), query } }));
}

export function saveEdit(id: string, query: Place, item: unknown) {
  return unwrap(client.PUT("/api/runs/{id}/edit/", { params: { ...at(id), query }, body: { item } }));
}
