import { client, unwrap } from "./client";
import type { Schemas } from "./types";

/** What is left out is worked out from the file. */
export type ReadingOptions = Schemas["ReadingOptions"];
export type FilePreview = Schemas["FilePreview"];
/** What a preview and an attachment both say of a file. */
export type FileSummary = Omit<Schemas["Attachment"], "input" | "options" | "key">;

/** Files as the user confirmed them: enough to attach them, and to build a flow on their columns. */
export type ChosenFiles = { files: File[]; options: ReadingOptions; preview: FilePreview };

export function upload(files: File[], options: ReadingOptions) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  for (const [name, value] of Object.entries(options)) if (value !== undefined) form.set(name, String(value));
  // The generated types know a file only as text, so the form takes the body's place as it is sent.
  return { body: { file: [] }, bodySerializer: () => form };
}

const at = (id: string, input: string) => ({ path: { id, input } });

export function previewFiles(files: File[], options: ReadingOptions, signal: AbortSignal) {
  return unwrap(client.POST("/api/files/preview/", { ...upload(files, options), signal }));
}

export function attachFiles(id: string, input: string, { files, options }: Omit<ChosenFiles, "preview">) {
  const params = at(id, input);
  return unwrap(client.PUT("/api/flows/{id}/attachments/{input}/", { params, ...upload(files, options) }));
}

/** Stores them without attaching them, which the next save of the draft does. */
export function keepFiles(id: string, input: string, { files, options }: ChosenFiles) {
  const params = { ...at(id, input), query: { detached: true } };
  return unwrap(client.PUT("/api/flows/{id}/attachments/{input}/", { params, ...upload(files, options) }));
}

export function previewAttached(id: string, input: string, body: ReadingOptions, signal: AbortSignal) {
  const params = at(id, input);
  return unwrap(client.POST("/api/flows/{id}/attachments/{input}/preview/", { params, body, signal }));
}

/** As `keepFiles`, for the attached file read in another way. */
export function keepReadAgain(id: string, input: string, revision: number, body: ReadingOptions) {
  const params = { ...at(id, input), query: { detached: true, revision } };
  return unwrap(client.POST("/api/flows/{id}/attachments/{input}/", { params, body }));
}
