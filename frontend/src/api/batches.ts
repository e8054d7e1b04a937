import { at, client, unwrap } from "./client";
import { type ChosenFiles, upload } from "./files";
import type { Caps } from "./runs";
import type { DryRun, Run, Schemas } from "./types";

export type BatchOptions = Schemas["Batch"] & Omit<Caps, "lift_caps"> & { revision: number; trial?: number };

function postBatch(
  id: string,
  chosen: ChosenFiles,
  batch: BatchOptions & { dry_run?: true },
  signal?: AbortSignal,
) {
  const fields = { ...chosen.options, ...batch, columns: JSON.stringify(batch.columns) };
  return unwrap(
    client.POST("/api/flows/{id}/batches/", { params: at(id), ...upload(chosen.files, fields), signal }),
  );
}

export function startBatch(id: string, chosen: ChosenFiles, batch: BatchOptions) {
  return postBatch(id, chosen, batch) as Promise<Run>;
}

export function previewBatch(id: string, chosen: ChosenFiles, batch: BatchOptions, signal: AbortSignal) {
  return postBatch(id, chosen, { ...batch, dry_run: true }, signal) as Promise<DryRun>;
}
