import { useQuery } from "@tanstack/react-query";
import { at, client, unwrap } from "./client";
import { listed } from "./queryClient";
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

export type VersionDifferences = Schemas["VersionDifferences"];

/** What a version changes in `document`. Without one, all its steps are new. */
export function getVersionDifferences(id: string, number: number, document?: unknown) {
  const params = { path: { id, number } };
  return unwrap(
    client.POST("/api/flows/{id}/versions/{number}/differences/", { params, body: { document } }),
  );
}

export function keepVersion(id: string) {
  return unwrap(client.POST("/api/flows/{id}/versions/", { params: at(id) }));
}

export type Example = Schemas["Example"];

export function useExamples() {
  return useQuery({
    queryKey: ["examples"],
    queryFn: () => unwrap(client.GET("/api/examples/")),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function openExample(slug: string, workspace?: number) {
  return unwrap(
    client.POST("/api/examples/{slug}/open/", { params: { path: { slug } }, body: { workspace } }),
  );
}

export function useKinds() {
  return useQuery({
    queryKey: ["kinds"],
    queryFn: () => unwrap(client.GET("/api/kinds/")),
    staleTime: Number.POSITIVE_INFINITY,
  });
}
