import { useRef } from "react";
import { type ChosenFiles, type FilePreview, previewFiles, type ReadingOptions } from "../api/files";
import { useWorkspace } from "../shell/workspaces";
import { nameOf, refuseTooMuch } from "./chosen";
import { type ConfirmProps, ReadingDialog } from "./ReadingDialog";

type Props = ConfirmProps & { files: File[]; onConfirm: (chosen: ChosenFiles) => Promise<unknown> };

/** Shows how files read, and lets the user change that. It closes once `onConfirm` has succeeded. */
export function FilesDialog({ files, onConfirm, ...rest }: Props) {
  const { id, canEdit } = useWorkspace();
  const kept = useRef<FilePreview>(undefined);
  const read = async (options: ReadingOptions, signal: AbortSignal) => {
    refuseTooMuch(files);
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
