import { client, unwrap } from "./client";
import type { Attachment, Flow, FlowSummary, Page, Run, Scope } from "./types";

const at = (id: string) => ({ path: { id } });

export function listFlows(query: {
  search: string;
  limit: number;
  offset: number;
}): Promise<Page<FlowSummary>> {
  return unwrap(client.GET("/api/flows/", { params: { query } }));
}

export function createFlow(document: unknown): Promise<Flow> {
  return unwrap(client.POST("/api/flows/", { body: { document } }));
}

export function getFlow(id: string): Promise<Flow> {
  return unwrap(client.GET("/api/flows/{id}/", { params: at(id) }));
}

export function saveFlow(id: string, body: { document: unknown; revision: number }): Promise<Flow> {
  return unwrap(client.PUT("/api/flows/{id}/", { params: at(id), body }));
}

export function publishFlow(id: string): Promise<Flow> {
  return unwrap(client.POST("/api/flows/{id}/publish/", { params: at(id) }));
}

export function getScope(
  id: string,
  body: { document: unknown; node: string; inside?: boolean },
): Promise<Scope> {
  return unwrap(client.POST("/api/flows/{id}/scope/", { params: at(id), body }));
}

export function attachFile(id: string, input: string, file: File): Promise<Attachment> {
  const form = new FormData();
  form.set("file", file);
  return unwrap(
    client.PUT("/api/flows/{id}/attachments/{input}/", { params: { path: { id, input } }, body: form }),
  );
}

export async function detachFile(id: string, input: string): Promise<void> {
  await unwrap(client.DELETE("/api/flows/{id}/attachments/{input}/", { params: { path: { id, input } } }));
}

export function startRun(
  id: string,
  body: { inputs?: Record<string, unknown>; trial?: number; max_tokens?: number; max_cost?: number },
): Promise<Run> {
  return unwrap(client.POST("/api/flows/{id}/runs/", { params: at(id), body }));
}
