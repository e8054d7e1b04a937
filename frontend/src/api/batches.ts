import { at, client, unwrap } from "./client";
import { type ChosenFiles, upload } from "./files";
import type { Schemas } from "./types";

export type BatchOptions = Schemas["Batch"] & { trial?: number };

export function listChanges(id: string) {
  return unwrap(client.GET("/api/flows/{id}/changes/", { params: at(id) }));
}

export function startBatch(id: string, { files, options }: ChosenFiles, { columns, ...batch }: BatchOptions) {
  const fields = { ...options, ...batch, columns: JSON.stringify(columns) };
  return unwrap(client.POST("/api/flows/{id}/batches/", { params: at(id), ...upload(files, fields) }));
}
