import { Button, type ButtonProps, FileButton, Group, Textarea } from "@mantine/core";
import { useRef, useState } from "react";
import { Dialog } from "../ui/Dialog";
import { pastedFile } from "./pasting";

// React's types lack this attribute, which every browser has.
const FOLDER: object = { webkitdirectory: "" };

export function ChooseFilesButton({
  onFiles,
  ofFolder,
  ...button
}: ButtonProps & { onFiles: (files: File[]) => void; ofFolder?: boolean }) {
  const forget = useRef<() => void>(null);
  const choose = (files: File[]) => {
    if (files.length) onFiles(files);
    // Otherwise choosing the same file again, once fixed, would not count as a change.
    forget.current?.();
  };
  return (
    <FileButton multiple resetRef={forget} onChange={choose} inputProps={ofFolder ? FOLDER : undefined}>
      {(props) => <Button {...props} {...button} />}
    </FileButton>
  );
}

export function PasteCellsButton({ onFiles, ...button }: ButtonProps & { onFiles: (files: File[]) => void }) {
  const [text, setText] = useState<string>();
  const finish = (cells: string) => {
    setText(undefined);
    onFiles([pastedFile(cells)]);
  };
  return (
    <>
      <Button {...button} onClick={() => setText("")} />
      {text !== undefined && (
        <Dialog title="Paste cells" onClose={() => setText(undefined)}>
          <Textarea
            data-autofocus
            label="Cells"
            description="Copy them in your spreadsheet, with their header row, and paste them here."
            rows={6}
            value={text}
            onChange={({ target }) => setText(target.value)}
            onPaste={(event) => {
              const cells = event.clipboardData.getData("text/plain");
              if (text || !cells.trim()) return;
              // Straight to the preview: a text area would take seconds to lay out a large block.
              event.preventDefault();
              finish(cells);
            }}
          />
          <Group justify="end" mt="md">
            <Button disabled={!text.trim()} onClick={() => finish(text)}>
              Preview
            </Button>
          </Group>
        </Dialog>
      )}
    </>
  );
}
