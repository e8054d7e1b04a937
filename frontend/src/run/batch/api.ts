import { client, unwrap } from "../../api/client";
import type { Schemas } from "../../api/types";
import { type ChosenFiles, upload } from "../../files/api";

export type BatchOptions = Schemas["Batch"] & { trial?: number };

export function listChanges(id: string) {
  return unwrap(client.GET("/api/flows/{id}/changes/", { params: { path: { id } } }));
}

export function startBatch(id: string, { files, options }: ChosenFiles, { columns, ...batch }: BatchOptions) {
  const fields = { ...options, ...batch, columns: JSON.stringify(columns) };
  return unwrap(
    client.POST("/api/flows/{id}/batches/", { params: { path: { id } }, ...upload(files, fields) }),
  );
}
