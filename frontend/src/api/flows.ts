import { useQuery } from "@tanstack/react-query";
import { at, client, unwrap } from "./client";
import type { operations } from "./schema";
import type { Schemas } from "./types";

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

export function publishFlow(id: string, revision: number, force = false) {
  return unwrap(client.POST("/api/flows/{id}/publish/", { params: at(id), body: { revision, force } }));
}

export function startRun(id: string, body: Schemas["NewRun"]) {
  return unwrap(client.POST("/api/flows/{id}/runs/", { params: at(id), body }));
}

/** Forgotten once unused, since the editor may change the flow at any time. */
export function useFlow(id: string) {
  return useQuery({ queryKey: ["flows", id], queryFn: () => getFlow(id), gcTime: 0 });
}
