import { client, unwrap } from "./client";
import type { DryRun, Failure, Iteration, Page, Run, RunSummary } from "./types";

export interface Caps {
  max_tokens?: number;
  max_cost?: number;
}

export interface RetryOptions extends Caps {
  draft?: boolean;
  inputs?: Record<string, unknown>;
  trial?: number;
}

/** One loop's items; `parent` is the path of the outer item, such as "2,0", for one pass of an inner loop. */
export interface Pass {
  loop: string;
  parent?: string;
}

export interface ItemQuery extends Pass {
  status?: Iteration["status"];
  cause?: string;
}

const at = (id: string) => ({ path: { id } });

export function listRuns(query: {
  flow?: string;
  limit: number;
  offset?: number;
}): Promise<Page<RunSummary>> {
  return unwrap(client.GET("/api/runs/", { params: { query } }));
}

export function getRun(id: string): Promise<Run> {
  return unwrap(client.GET("/api/runs/{id}/", { params: at(id) }));
}

export function listIterations(
  id: string,
  query: ItemQuery & { limit: number; offset: number },
): Promise<Page<Iteration>> {
  return unwrap(client.GET("/api/runs/{id}/iterations/", { params: { ...at(id), query } }));
}

export function getItemMap(id: string, query: Pass): Promise<{ cells: string }> {
  return unwrap(client.GET("/api/runs/{id}/map/", { params: { ...at(id), query } }));
}

export function listFailures(id: string, query: Pass): Promise<Failure[]> {
  return unwrap(client.GET("/api/runs/{id}/failures/", { params: { ...at(id), query } }));
}

export function pauseRun(id: string): Promise<Run> {
  return unwrap(client.POST("/api/runs/{id}/pause/", { params: at(id) }));
}

export function cancelRun(id: string): Promise<Run> {
  return unwrap(client.POST("/api/runs/{id}/cancel/", { params: at(id) }));
}

export function resumeRun(id: string, body: Caps): Promise<Run> {
  return unwrap(client.POST("/api/runs/{id}/resume/", { params: at(id), body }));
}

export function retryRun(id: string, body: RetryOptions): Promise<Run> {
  return unwrap(client.POST("/api/runs/{id}/retry/", { params: at(id), body }));
}

export function previewRetry(id: string, options: RetryOptions): Promise<DryRun> {
  return unwrap(
    client.POST("/api/runs/{id}/retry/", { params: at(id), body: { ...options, dry_run: true } }),
  );
}
