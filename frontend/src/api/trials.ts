import { at, client, unwrap } from "./client";
import type { DryRun, Run, Schemas } from "./types";

export type StepPreview = Schemas["StepPreview"];
export type Scope = Schemas["Scope"];
export type RowColumn = Schemas["RowColumn"];
export type Trials = Schemas["Trials"];
export type Saving = Schemas["PossibleSaving"];
export type TrialWarning = Schemas["TrialWarning"];
export type FlowSample = Schemas["FlowSample"];
export type NewSample = Schemas["NewSample"];
export type SampleKind = FlowSample["kind"];

export function getSample(id: string) {
  return unwrap(client.GET("/api/flows/{id}/sample/", { params: at(id) }));
}

export function putSample(id: string, body: NewSample, signal?: AbortSignal) {
  return unwrap(client.PUT("/api/flows/{id}/sample/", { params: at(id), body, signal }));
}

export function getTrials(id: string) {
  return unwrap(client.GET("/api/flows/{id}/trials/", { params: at(id) }));
}

export function getSavings(id: string, signal: AbortSignal) {
  return unwrap(client.GET("/api/flows/{id}/savings/", { params: at(id), signal }));
}

function postTrial(id: string, body: Schemas["NewTrial"]) {
  return unwrap(client.POST("/api/flows/{id}/trials/", { params: at(id), body }));
}

export function startTrial(id: string, body: Omit<Schemas["NewTrial"], "dry_run">) {
  return postTrial(id, body) as Promise<Run>;
}

export function previewTrial(id: string, body: Schemas["NewTrial"]) {
  return postTrial(id, { ...body, dry_run: true }) as Promise<DryRun>;
}

function postVariantTrials(id: string, body: Schemas["VariantTrials"]) {
  return unwrap(client.POST("/api/flows/{id}/variants/trials/", { params: at(id), body }));
}

/** Gives the run of the first variant that could start. */
export async function startVariants(id: string, body: Omit<Schemas["VariantTrials"], "dry_run">) {
  const variants = (await postVariantTrials(id, body)) as Schemas["Variant"][];
  return { id: variants.find(({ run }) => run)?.run ?? "" };
}

export function previewVariants(id: string, body: Schemas["VariantTrials"]) {
  return postVariantTrials(id, { ...body, dry_run: true }) as Promise<DryRun>;
}

function postRunAll(id: string, body: Schemas["FullRun"]) {
  return unwrap(client.POST("/api/flows/{id}/run-all/", { params: at(id), body }));
}

export function runAll(id: string, body: Omit<Schemas["FullRun"], "dry_run">) {
  return postRunAll(id, body) as Promise<Run>;
}

export function previewRunAll(id: string, body: Schemas["FullRun"]) {
  return postRunAll(id, { ...body, dry_run: true }) as Promise<DryRun>;
}

export function getScope(id: string, body: Schemas["ScopeQuestion"], signal: AbortSignal) {
  return unwrap(client.POST("/api/flows/{id}/scope/", { params: at(id), body, signal }));
}

export function getPreview(id: string, body: Schemas["PreviewQuestion"], signal: AbortSignal) {
  return unwrap(client.POST("/api/flows/{id}/preview/", { params: at(id), body, signal }));
}
