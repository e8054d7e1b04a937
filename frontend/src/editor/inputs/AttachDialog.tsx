import { Alert, NativeSelect } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { type FilePreview, holdsDocuments, type ReadingOptions } from "../../api/files";
import type { Attachment } from "../../api/types";
import { FilesDialog } from "../../files/FilesDialog";
import { listInputsOf } from "../document/inputs";
import { useEditor, useEditorState } from "../state/editor";
import { attach, type Linking } from "./attach";

const NEW_INPUT = "";
const SHOWN_COLUMNS = 5;
const SOME_HAVE = ["text", "folder", "page", "problem"];

function lostColumns(earlier: Attachment, columns: string[]): string[] {
  const present = new Set(columns);
  // Whether documents have these depends on which of them are there, and on how they are read.
  if (holdsDocuments(earlier.reading) && present.has("file"))
    for (const column of SOME_HAVE) present.add(column);
  return earlier.columns.filter((column) => !present.has(column));
}

/** Whether a file with these columns looks like a newer copy of the earlier one, and not like another list. */
function canStandFor(earlier: Attachment | undefined, columns: string[] | undefined): boolean {
  if (!earlier || !columns) return false;
  return earlier.columns.length ? !lostColumns(earlier, columns).length : !columns.length;
}

function optionsFor({ documents }: FilePreview, earlier: Attachment): ReadingOptions {
  const leftOut = new Set(earlier.left_out);
  const same = documents.filter(({ known_as }) => known_as.some((path) => leftOut.has(path)));
  return { ...earlier.options, leave_out: same.map(({ path }) => path) };
}

function LostColumns({ earlier, columns }: { earlier: Attachment; columns: string[] }) {
  const lost = lostColumns(earlier, columns);
  if (!lost.length) return null;
  return (
    <Alert color="yellow" icon={<TriangleAlert size={16} />} p="xs" flex="none">
      {earlier.name} has columns that this lacks: {lost.slice(0, SHOWN_COLUMNS).join(", ")}
      {lost.length > SHOWN_COLUMNS && " and more"}. Steps that read them will need fixing.
    </Alert>
  );
}

type Props = { files: File[]; input?: string; link?: Linking; onClose: () => void };

/** Without an `input`, the user chooses among the flow's lists and a new one. With a `link` it is a new one. */
export default function AttachDialog({ files, input, link, onClose }: Props) {
  const editor = useEditor();
  const flow = useEditorState((state) => state.flow);
  const lists = link ? [] : listInputsOf(flow);
  const attachments = useEditorState((state) => state.attachments);
  const attachedTo = (name: string) => attachments.find((each) => each.input === name);
  const [picked, setTarget] = useState(input ?? lists.find((name) => !attachedTo(name)));
  const [read, setRead] = useState<FilePreview>();
  const columns = read?.columns;
  const target = picked ?? lists.find((name) => canStandFor(attachedTo(name), columns)) ?? NEW_INPUT;
  const earlier = attachedTo(target);
  return (
    <FilesDialog
      files={files}
      title={earlier ? `Replace ${earlier.name}` : "Attach a file"}
      confirmLabel={earlier ? "Replace" : "Attach"}
      remark={({ columns }) => earlier && <LostColumns earlier={earlier} columns={columns} />}
      beside={
        input === undefined &&
        lists.length > 0 && (
          <NativeSelect
            aria-label="The input that takes it"
            data={[
              ...lists.map((name) => ({ value: name, label: `As the input ${name}` })),
              { value: NEW_INPUT, label: "As a new input" },
            ]}
            value={target}
            onChange={(event) => setTarget(event.target.value)}
          />
        )
      }
      // Newer documents are read as the earlier ones were, and what was left out stays out.
      chosen={
        earlier && read && holdsDocuments(earlier.reading) && holdsDocuments(read.reading)
          ? optionsFor(read, earlier)
          : undefined
      }
      onRead={setRead}
      onConfirm={(chosen) => {
        // Or the choice would follow the new input while the dialog is still on screen.
        setTarget(target);
        return attach(editor, chosen, target || undefined, link);
      }}
      onClose={onClose}
    />
  );
}
