import { client, unwrap } from "./client";
import type { operations } from "./schema";
import type { Schemas } from "./types";

const at = (id: string) => ({ path: { id } });

export function listFlows(query: operations["flows_list"]["parameters"]["query"]) {
  return unwrap(client.GET("/api/flows/", { params: { query } }));
}

export function createFlow(document: unknown, workspace?: number) {
  return unwrap(client.POST("/api/flows/", { body: { document, workspace } }));
}

export function getFlow(id: string) {
  return unwrap(client.GET("/api/flows/{id}/", { params: at(id) }));
}

export function saveFlow(id: string, body: Schemas["Draft"]) {
  return unwrap(client.PUT("/api/flows/{id}/", { params: at(id), body }));
}

export function publishFlow(id: string) {
  return unwrap(client.POST("/api/flows/{id}/publish/", { params: at(id) }));
}

export function startRun(id: string, body: Schemas["NewRun"]) {
  return unwrap(client.POST("/api/flows/{id}/runs/", { params: at(id), body }));
}
