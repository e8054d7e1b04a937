import { at, client, unwrap } from "./client";
import type { Schemas } from "./types";

export type Trail = Schemas["Trail"];
export type TrailItem = Schemas["TrailItem"];
export type Visit = Schemas["Visit"];

export function getTrail(id: string, item: number[]) {
  const query = { iteration: item.join(",") };
  return unwrap(client.GET("/api/runs/{id}/trail/", { params: { ...at(id), query } }));
}

export function getRunDocument(id: string) {
  return unwrap(client.GET("/api/runs/{id}/document/", { params: at(id) }));
}
