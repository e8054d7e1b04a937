import { useRef } from "react";
import { ApiError } from "../api/client";
import {
  type ChosenFiles,
  type FilePreview,
  folderOf,
  previewFiles,
  type ReadingOptions,
} from "../api/files";
import { useWorkspace } from "../shell/workspaces";
import { formatCount, formatPlural } from "../ui/format";
import { MOST_FILES } from "./folders";
import { type ConfirmProps, ReadingDialog } from "./ReadingDialog";

const MOST_MEGABYTES = 100;
const MOST_GIGABYTES = 2;
const LIST = /\.(csv|tsv|xls[xmb]?|ods|jsonl?|ndjson)$/i;

/** The server would refuse too, but only after the upload, and a browser that is cut off does not show why. */
function tooMuch(files: File[]): string | undefined {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (files.length > MOST_FILES)
    return `There are more than ${formatCount(MOST_FILES)} files. Give fewer at a time.`;
  if (files.length === 1 && LIST.test(files[0]?.name ?? "") && size > MOST_MEGABYTES * 2 ** 20)
    return `This is larger than ${MOST_MEGABYTES} MB. Split the list into smaller parts.`;
  if (size > MOST_GIGABYTES * 2 ** 30)
    return `This is larger than ${MOST_GIGABYTES} GB. Give fewer files at a time.`;
}

function nameOf(files: File[]): string {
  const [folder, ...others] = new Set(files.map((file) => folderOf(file).split("/")[0]));
  if (folder && !others.length) return folder;
  return (files.length === 1 && files[0]?.name) || formatPlural(files.length, "document");
}

type Props = ConfirmProps & { files: File[]; onConfirm: (chosen: ChosenFiles) => Promise<unknown> };

/** Shows how files read, and lets the user change that. It closes once `onConfirm` has succeeded. */
export function FilesDialog({ files, onConfirm, ...rest }: Props) {
  const { id, canEdit } = useWorkspace();
  const kept = useRef<FilePreview>(undefined);
  const read = async (options: ReadingOptions, signal: AbortSignal) => {
    const error = tooMuch(files);
    if (error) throw new ApiError(400, { error });
    const fields = { ...options, workspace: canEdit ? id : undefined };
    const preview = await previewFiles({ files, preview: kept.current }, fields, signal);
    if (preview.upload) kept.current = preview;
    return preview;
  };
  return (
    <ReadingDialog
      {...rest}
      name={nameOf(files)}
      read={read}
      onConfirm={(options, preview) => onConfirm({ files, options, preview })}
    />
  );
}
