import { Group } from "@mantine/core";
import { ClipboardPaste, Paperclip } from "lucide-react";
import { ChooseFilesButton, PasteCellsButton } from "../../files/FileButtons";
import { listInputsOf } from "../document/inputs";
import { useEditor, useEditorState } from "../state/editor";
import type { Linking } from "./attach";
import { useAttaching } from "./EditorFileDrop";

type Props = { input?: string; isReplacing?: boolean; link?: Linking };

/** Attaches a file or pasted cells to a list input, or to a new one: for a `link`, or in a flow that has none. */
export function AttachButton({ input, isReplacing, link }: Props) {
  const { canEdit } = useEditor();
  const [offer, dialog] = useAttaching(input, link);
  const hasList = useEditorState(({ flow }) => listInputsOf(flow).length > 0);
  if (!canEdit || (input === undefined && hasList && !link)) return null;
  const button = { size: "xs", px: 8, flex: "1 0 auto", onFiles: offer };
  return (
    <Group gap={6}>
      <ChooseFilesButton
        {...button}
        variant={isReplacing ? "default" : "light"}
        leftSection={<Paperclip size={14} />}
      >
        {isReplacing ? "Replace the file" : "Attach a file"}
      </ChooseFilesButton>
      <PasteCellsButton {...button} variant="default" leftSection={<ClipboardPaste size={14} />}>
        Paste cells
      </PasteCellsButton>
      {dialog}
    </Group>
  );
}
