import { ApiError } from "../api/client";
import { folderOf } from "../api/files";
import { formatCount, formatPlural } from "../ui/format";
import { MOST_FILES } from "./folders";

const MOST_MEGABYTES = 100;
const MOST_GIGABYTES = 2;
const LIST = /\.(csv|tsv|xls[xmb]?|ods|jsonl?|ndjson)$/i;

function tooMuch(files: File[]): string | undefined {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (files.length > MOST_FILES)
    return `There are more than ${formatCount(MOST_FILES)} files. Give fewer at a time.`;
  if (files.length === 1 && LIST.test(files[0]?.name ?? "") && size > MOST_MEGABYTES * 2 ** 20)
    return `This is larger than ${MOST_MEGABYTES} MB. Split the list into smaller parts.`;
  if (size > MOST_GIGABYTES * 2 ** 30)
    return `This is larger than ${MOST_GIGABYTES} GB. Give fewer files at a time.`;
}

/** The server would refuse too, but only after the upload, and a browser that is cut off does not show why. */
export function refuseTooMuch(files: File[]): void {
  const error = tooMuch(files);
  if (error) throw new ApiError(400, { error });
}

export function nameOf(files: File[]): string {
  const [folder, ...others] = new Set(files.map((file) => folderOf(file).split("/")[0]));
  if (folder && !others.length) return folder;
  return (files.length === 1 && files[0]?.name) || formatPlural(files.length, "document");
}
