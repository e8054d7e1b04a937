import { at, client, unwrap } from "./client";
import type { Schemas } from "./types";

export type RunScore = Schemas["RunScore"];
export type ListedRun = Schemas["ListedRun"];
export type PairedDifference = Schemas["PairedDifference"];

export function getScore(id: string, loop?: string) {
  return unwrap(client.GET("/api/runs/{id}/score/", { params: { ...at(id), query: { loop } } }));
}

export function getScoring(id: string, query: { run: string; loop: string }) {
  return unwrap(client.GET("/api/flows/{id}/scoring/", { params: { ...at(id), query } }));
}

export function chooseScoring(id: string, body: Schemas["NewScoring"]) {
  return unwrap(client.PUT("/api/flows/{id}/scoring/", { params: at(id), body }));
}

export function addExamples(id: string, body: Schemas["NewExamples"]) {
  return unwrap(client.POST("/api/flows/{id}/examples/", { params: at(id), body }));
}

export function nameRun(id: string, name: string) {
  return unwrap(client.PATCH("/api/runs/{id}/", { params: at(id), body: { name } }));
}
