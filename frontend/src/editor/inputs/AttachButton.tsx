import { Button, FileButton } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Paperclip } from "lucide-react";
import { useRef } from "react";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { inputsOf } from "../document/inputs";
import { useEditor, useEditorState } from "../state/editor";
import { attach } from "./attach";

/** Attaches a file to a list input, or to a new one in a flow that has none. */
export function AttachButton({ input, isReplacing }: { input?: string; isReplacing?: boolean }) {
  const editor = useEditor();
  const forgetFile = useRef<() => void>(null);
  const upload = useMutation({
    mutationFn: (file: File) => attach(editor, file, input),
    // Otherwise choosing the same file again, once mended, would not count as a change.
    onSettled: () => forgetFile.current?.(),
  });
  const hasList = useEditorState(({ flow }) =>
    Object.values(inputsOf(flow)).some(({ type }) => type === "list"),
  );
  if (!editor.canEdit || (input === undefined && hasList)) return null;
  return (
    <>
      <FileButton
        accept=".csv,text/csv"
        resetRef={forgetFile}
        onChange={(file) => file && upload.mutate(file)}
      >
        {(props) => (
          <Button
            {...props}
            variant={isReplacing ? "default" : "light"}
            size={isReplacing ? "xs" : "sm"}
            leftSection={<Paperclip size={15} />}
            loading={upload.isPending}
          >
            {isReplacing ? "Replace the file" : "Attach a CSV"}
          </Button>
        )}
      </FileButton>
      {upload.error && <ErrorNotice error={upload.error} />}
    </>
  );
}
