import { isObject } from "../api/json";

/** A stored file as a value. With `page`, it stands for that page of a PDF. */
export type FileValue = { $file: string; name?: string; type?: string; size?: number; page?: number };

export function isFileValue(value: unknown): value is FileValue {
  return isObject(value) && typeof value.$file === "string" && /^[0-9a-f]{64}$/.test(value.$file);
}

// Whoever gives a flow its inputs can write a file's value, so only its digest is sure to be there.
export const nameOf = ({ name }: FileValue) => (typeof name === "string" && name) || "File";
export const typeOf = ({ type }: FileValue) => (typeof type === "string" ? type : "");
export const pageOf = ({ page }: FileValue) => (Number.isInteger(page) ? page : undefined);

export const keyOf = (file: FileValue) => `${file.$file} ${pageOf(file)} ${nameOf(file)}`;

export function titleOf(file: FileValue): string {
  const page = pageOf(file);
  return page === undefined ? nameOf(file) : `${nameOf(file)}, page ${page}`;
}

/** Whether its pages are pictures. */
export const isDrawn = (file: FileValue) =>
  /^(application\/pdf|image\/(png|jpeg|webp|gif))$/.test(typeOf(file));

/** More than a person would look through beside one result. */
const MOST_FILES = 100;

/** The different files in a value, at any depth, in order. */
export function filesIn(value: unknown): FileValue[] {
  const found = new Map<string, FileValue>();
  const visit = (part: unknown) => {
    if (found.size === MOST_FILES) return;
    if (isFileValue(part)) found.set(keyOf(part), part);
    else if (Array.isArray(part) || isObject(part)) Object.values(part).forEach(visit);
  };
  visit(value);
  return [...found.values()];
}

/** An expression for the file of that document's item, but only where its text is not all of it. */
export const fileUnlessText = (item: string) =>
  `${item}.file if ${item}.text is not defined or ${item}.problem is defined else none`;
