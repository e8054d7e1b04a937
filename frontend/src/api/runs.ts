import { at, client, unwrap } from "./client";
import { type ChosenFiles, upload } from "./files";
import type { operations } from "./schema";
import type { DryRun, Iteration, Run, Schemas } from "./types";

export type Caps = Schemas["NewCaps"];

/** One loop's items; `parent` is the path of the outer item, such as "2,0", for one pass of an inner loop. */
export interface Pass {
  loop: string;
  parent?: string;
}

export interface ItemQuery extends Pass {
  status?: Iteration["status"] | "new" | "unchanged" | "reused";
  only?: "disagrees" | "corrected" | "flagged" | "stale";
  cause?: string;
  search?: string;
  /** JSON. */
  where?: string;
  sort?: string;
  /** A list column, each entry of which is then a row. */
  unnest?: string;
}

export function listRuns(query: operations["runs_list"]["parameters"]["query"]) {
  return unwrap(client.GET("/api/runs/", { params: { query } }));
}

export function getRunOverview(id: string) {
  return unwrap(client.GET("/api/runs/{id}/overview/", { params: at(id) }));
}

/** `columns` keeps only those whose name holds that text. `also` has the keys of those not to leave out. */
export type TableQuery = ItemQuery & { columns?: string; also?: string[] };

export function getTablePage(
  id: string,
  query: TableQuery & { limit: number; offset?: number; at?: string; items?: string[] },
) {
  return unwrap(client.GET("/api/runs/{id}/rows/", { params: { ...at(id), query } }));
}

export function getOrder(id: string, query: ItemQuery & { offset: number; limit: number }) {
  return unwrap(client.GET("/api/runs/{id}/order/", { params: { ...at(id), query } }));
}

export function getItem(id: string, query: { loop: string; iteration: string }) {
  return unwrap(client.GET("/api/runs/{id}/item/", { params: { ...at(id), query } }));
}

export function getItemMap(id: string, query: Pass & { squares?: number }) {
  return unwrap(client.GET("/api/runs/{id}/map/", { params: { ...at(id), query } }));
}

export function listFailures(id: string, query: Pass) {
  return unwrap(client.GET("/api/runs/{id}/failures/", { params: { ...at(id), query } }));
}

export function pauseRun(id: string) {
  return unwrap(client.POST("/api/runs/{id}/pause/", { params: at(id) }));
}

export function finishRunNow(id: string) {
  return unwrap(client.POST("/api/runs/{id}/finish-now/", { params: at(id) }));
}

export function cancelRun(id: string) {
  return unwrap(client.POST("/api/runs/{id}/cancel/", { params: at(id) }));
}

export function getRemaining(id: string) {
  return unwrap(client.GET("/api/runs/{id}/remaining/", { params: at(id) }));
}

export function resumeRun(id: string, body: Caps) {
  return unwrap(client.POST("/api/runs/{id}/resume/", { params: at(id), body }));
}

export type Place = { loop: string; index: number };

export function getSince(id: string) {
  return unwrap(client.GET("/api/runs/{id}/since/", { params: at(id) }));
}

export function getUnconfirmedMails(id: string) {
  return unwrap(client.GET("/api/runs/{id}/unconfirmed-mails/", { params: at(id) }));
}

export function confirmMail(id: string, body: Schemas["MailOutcome"]) {
  return unwrap(client.POST("/api/runs/{id}/unconfirmed-mails/", { params: at(id), body }));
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

export type BatchOptions = Schemas["Batch"] & Omit<Caps, "lift_caps"> & { revision: number; trial?: number };

function postBatch(
  id: string,
  chosen: ChosenFiles,
  batch: BatchOptions & { dry_run?: true },
  signal?: AbortSignal,
) {
  const fields = { ...chosen.options, ...batch, columns: JSON.stringify(batch.columns) };
  return unwrap(
    client.POST("/api/flows/{id}/batches/", { params: at(id), ...upload(chosen, fields), signal }),
  );
}

export function startBatch(id: string, chosen: ChosenFiles, batch: BatchOptions) {
  return postBatch(id, chosen, batch) as Promise<Run>;
}

export function previewBatch(id: string, chosen: ChosenFiles, batch: BatchOptions, signal: AbortSignal) {
  return postBatch(id, chosen, { ...batch, dry_run: true }, signal) as Promise<DryRun>;
}
