import { Group, Text, UnstyledButton } from "@mantine/core";
import { Maximize2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { BesideDialog } from "../../../documents/DocumentDialog";
import { type FileValue, titleOf } from "../../../documents/file";
import { Thumbnail } from "../../../documents/Thumbnail";
import { formatCount } from "../../../ui/format";
import classes from "./trial.module.css";

interface Props {
  title: string;
  files: FileValue[];
  /** Choose the item, and try it. */
  controls: ReactNode;
  result: ReactNode;
}

/** The item's document. The panel is too narrow to read it in, so it opens large, with the result beside it. */
export default function TrialDocument({ title, files, controls, result }: Props) {
  const [isOpen, setOpen] = useState(false);
  const [first] = files;
  return (
    <>
      {first && (
        <UnstyledButton className={classes.document} onClick={() => setOpen(true)}>
          <Thumbnail file={first} size={36} />
          <span>
            <Text component="span" display="block" size="sm" truncate>
              {titleOf(first)}
              {files.length > 1 && ` and ${formatCount(files.length - 1)} more`}
            </Text>
            <Text component="span" display="block" size="xs" c="dimmed">
              Show beside the result
            </Text>
          </span>
          <Maximize2 size={14} aria-hidden />
        </UnstyledButton>
      )}
      {isOpen && (
        <BesideDialog
          title={title}
          files={files}
          controls={<Group gap="sm">{controls}</Group>}
          onClose={() => setOpen(false)}
        >
          {result || (
            <Text size="sm" c="dimmed">
              This step has no result for this item yet.
            </Text>
          )}
        </BesideDialog>
      )}
    </>
  );
}
