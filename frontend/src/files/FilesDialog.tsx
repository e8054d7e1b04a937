import { ApiError } from "../api/client";
import { type ChosenFiles, previewFiles, type ReadingOptions } from "../api/files";
import { formatPlural } from "../ui/format";
import { type ConfirmProps, ReadingDialog } from "./ReadingDialog";

const MOST_MEGABYTES = 100;

type Props = ConfirmProps & { files: File[]; onConfirm: (chosen: ChosenFiles) => Promise<unknown> };

/** Shows how files read, and lets the user change that. It closes once `onConfirm` has succeeded. */
export function FilesDialog({ files, onConfirm, ...rest }: Props) {
  const read = async (options: ReadingOptions, signal: AbortSignal) => {
    // The server would refuse too, but a browser that is cut off in mid-upload does not show why.
    if (files.reduce((sum, { size }) => sum + size, 0) > MOST_MEGABYTES * 2 ** 20) {
      const error = `This is larger than ${MOST_MEGABYTES} MB. Split the list into smaller parts.`;
      throw new ApiError(400, { error });
    }
    return previewFiles(files, options, signal);
  };
  return (
    <ReadingDialog
      {...rest}
      name={(files.length === 1 && files[0]?.name) || formatPlural(files.length, "document")}
      read={read}
      onConfirm={(options, preview) => onConfirm({ files, options, preview })}
    />
  );
}
