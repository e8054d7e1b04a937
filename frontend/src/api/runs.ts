import { at, client, unwrap } from "./client";
import type { operations } from "./schema";
import type { Iteration, Schemas } from "./types";

export type Caps = Schemas["NewCaps"];

/** One loop's items; `parent` is the path of the outer item, such as "2,0", for one pass of an inner loop. */
export interface Pass {
  loop: string;
  parent?: string;
}

export interface ItemQuery extends Pass {
  status?: Iteration["status"];
  cause?: string;
  search?: string;
  /** JSON. */
  where?: string;
  sort?: string;
}

export function listRuns(query: operations["runs_list"]["parameters"]["query"]) {
  return unwrap(client.GET("/api/runs/", { params: { query } }));
}

export function getRun(id: string) {
  return unwrap(client.GET("/api/runs/{id}/", { params: at(id) }));
}

export function getRunOverview(id: string) {
  return unwrap(client.GET("/api/runs/{id}/overview/", { params: at(id) }));
}

/** `columns` keeps only those whose name holds that text. */
export type TableQuery = ItemQuery & { columns?: string };

export function getTablePage(id: string, query: TableQuery & { limit: number; offset: number }) {
  return unwrap(client.GET("/api/runs/{id}/rows/", { params: { ...at(id), query } }));
}

export function getItem(id: string, query: { loop: string; iteration: string }) {
  return unwrap(client.GET("/api/runs/{id}/item/", { params: { ...at(id), query } }));
}

export function listSteps(id: string, query: { node: string }) {
  return unwrap(client.GET("/api/runs/{id}/steps/", { params: { ...at(id), query } }));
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

export function cancelRun(id: string) {
  return unwrap(client.POST("/api/runs/{id}/cancel/", { params: at(id) }));
}

export function getRemaining(id: string) {
  return unwrap(client.GET("/api/runs/{id}/remaining/", { params: at(id) }));
}

export function resumeRun(id: string, body: Caps) {
  return unwrap(client.POST("/api/runs/{id}/resume/", { params: at(id), body }));
}
