import { at, client, unwrap } from "./client";
import type { Pass } from "./runs";
import type { DryRun, Run, Schemas } from "./types";

export type Place = { loop: string; index: number };

export function getSince(id: string) {
  return unwrap(client.GET("/api/runs/{id}/since/", { params: at(id) }));
}

export function getFailedCalls(id: string, query: Pass) {
  return unwrap(client.GET("/api/runs/{id}/failed-calls/", { params: { ...at(id), query } }));
}

export function getEdit(id: string, query: Place) {
  return unwrap(client.GET("/api/runs/{id}/edit/", { params: { ...at(id), query } }));
}

export function editCells(id: string, query: Place, cells: Schemas["TypedCell"][]) {
  return unwrap(client.PATCH("/api/runs/{id}/edit/", { params: { ...at(id), query }, body: { cells } }));
}

export function undoEdit(id: string, query: Place) {
  return unwrap(client.DELETE("/api/runs/{id}/edit/", { params: { ...at(id), query } }));
}

type RetryOptions = Omit<Schemas["Retry"], "dry_run">;

function postRetry(id: string, body: Schemas["Retry"], signal?: AbortSignal) {
  return unwrap(client.POST("/api/runs/{id}/retry/", { params: at(id), body, signal }));
}

export function retryRun(id: string, options: RetryOptions) {
  return postRetry(id, options) as Promise<Run>;
}

export function previewRetry(id: string, options: RetryOptions, signal: AbortSignal) {
  return postRetry(id, { ...options, dry_run: true }, signal) as Promise<DryRun>;
}
