import { Group, Table, Text } from "@mantine/core";
import { FileSpreadsheet } from "lucide-react";
import type { Attachment } from "../../api/types";
import { formatPlural } from "../../ui/format";
import { notifyError } from "../../ui/notifyError";
import { asObject } from "../document/model";
import { TextButton } from "../settings/controls";
import { asText } from "../settings/widgets/widget";
import { useEditor } from "../state/editor";
import classes from "./AttachedFile.module.css";
import { detach } from "./attach";

export function AttachedFile({ attachment }: { attachment: Attachment }) {
  const editor = useEditor();
  const { input, name, rows, columns, preview, notes } = attachment;
  return (
    <>
      <Group gap={8} wrap="nowrap" mt={4}>
        <FileSpreadsheet size={20} />
        <div className={classes.about}>
          <Text size="sm" fw={600} truncate>
            {name}
          </Text>
          <Text size="xs" c="dimmed">
            {formatPlural(rows, "row")} · {formatPlural(columns.length, "column")}
          </Text>
        </div>
        <TextButton onClick={() => detach(editor, input).catch(notifyError)}>Remove the file</TextButton>
      </Group>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className={classes.preview} aria-label={`First rows of ${name}`} tabIndex={0}>
        <Table
          fz="xs"
          verticalSpacing={3}
          horizontalSpacing={8}
          data={{
            head: columns,
            body: preview.map((row) => columns.map((column) => asText(asObject(row)[column]))),
          }}
        />
      </section>
      {notes.map((note) => (
        <Text key={note} size="xs" c="dimmed">
          {note}
        </Text>
      ))}
    </>
  );
}
