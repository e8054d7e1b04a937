import { Button, Group, Text } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { lazy, useState } from "react";
import { previewAttached } from "../../api/files";
import type { Attachment } from "../../api/types";
import { describeReading } from "../../files/choices";
import { FileHeading, PreviewTable, ReadingNotes, sizeOf } from "../../files/FilePreview";
import { IconButton } from "../../ui/IconButton";
import { OnDemand } from "../../ui/OnDemand";
import { saveFirst } from "../saving/draft";
import { useEditor } from "../state/editor";
import { detach, readAgain } from "./attach";

const ReadingDialog = lazy(async () => ({
  default: (await import("../../files/ReadingDialog")).ReadingDialog,
}));

const SHOWN_ROWS = 4;

export function AttachedFile({ attachment }: { attachment: Attachment }) {
  const editor = useEditor();
  const [isChanging, setChanging] = useState(false);
  const { input, name, notes, reading, options } = attachment;
  return (
    <>
      <FileHeading name={name} format={reading.format} about={sizeOf(attachment)}>
        {editor.canEdit && (
          <IconButton label="Remove the file" Icon={Trash2} onClick={() => detach(editor, input)} />
        )}
      </FileHeading>
      <PreviewTable file={attachment} most={SHOWN_ROWS} />
      <Group gap={4} justify="space-between" wrap="nowrap">
        <Text size="xs" c="dimmed">
          {describeReading(attachment)}
        </Text>
        {editor.canEdit && (
          <Button size="compact-xs" variant="subtle" flex="none" onClick={() => setChanging(true)}>
            Change how it is read
          </Button>
        )}
      </Group>
      <ReadingNotes notes={notes} />
      {isChanging && (
        <OnDemand>
          <ReadingDialog
            title="How the file is read"
            confirmLabel="Apply"
            name={name}
            chosen={options}
            read={(next, signal) =>
              saveFirst(editor).then(() => previewAttached(editor.flowId, input, next, signal))
            }
            onConfirm={(next) => readAgain(editor, input, next)}
            onClose={() => setChanging(false)}
          />
        </OnDemand>
      )}
    </>
  );
}
