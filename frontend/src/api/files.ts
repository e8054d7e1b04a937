import { client, unwrap } from "./client";
import type { Schemas } from "./types";

/** What is left out is worked out from the file. */
export type ReadingOptions = Schemas["ReadingOptions"];
export type FilePreview = Schemas["FilePreview"];
export type ListedDocument = Schemas["ListedDocument"];
/** What a preview and an attachment both say of a file. */
export type FileSummary = Omit<Schemas["Attachment"], "input" | "options" | "left_out" | "key">;

/** Files as the user confirmed them: enough to attach them, and to build a flow on their columns. */
export type ChosenFiles = { files: File[]; options: ReadingOptions; preview: FilePreview };

export const holdsDocuments = ({ format }: { format?: string | null }) =>
  format === "documents" || format === "pages";

const folders = new WeakMap<File, string>();

/** A file of a folder that was chosen knows its path, but not one of a folder that was dropped. */
export const setFolder = (file: File, folder: string) => void folders.set(file, folder);
export const folderOf = (file: File) =>
  folders.get(file) ?? (file.webkitRelativePath ?? "").replace(/\/?[^/]*$/, "");

/** Documents that the server has kept from their preview are not sent again. */
export function upload({ files, preview }: { files: File[]; preview?: FilePreview }, fields: object) {
  const form = new FormData();
  if (preview?.upload) form.set("upload", preview.upload);
  else {
    for (const file of files) form.append("file", file);
    if (files.some(folderOf)) for (const file of files) form.append("folder", folderOf(file));
  }
  for (const [name, value] of Object.entries(fields)) {
    for (const each of [value ?? []].flat()) form.append(name, String(each));
  }
  // The generated types know a file only as text, so the form takes the body's place as it is sent.
  return { body: {}, bodySerializer: () => form };
}

const at = (id: string, input: string) => ({ path: { id, input } });

export function previewFiles(
  given: Parameters<typeof upload>[0],
  options: ReadingOptions & { workspace?: number },
  signal: AbortSignal,
) {
  return unwrap(client.POST("/api/files/preview/", { ...upload(given, options), signal }));
}

export function attachFiles(id: string, input: string, chosen: ChosenFiles) {
  const params = at(id, input);
  return unwrap(
    client.PUT("/api/flows/{id}/attachments/{input}/", { params, ...upload(chosen, chosen.options) }),
  );
}

/** Stores them without attaching them, which the next save of the draft does. */
export function keepFiles(id: string, input: string, chosen: ChosenFiles) {
  const params = { ...at(id, input), query: { detached: true } };
  return unwrap(
    client.PUT("/api/flows/{id}/attachments/{input}/", { params, ...upload(chosen, chosen.options) }),
  );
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
