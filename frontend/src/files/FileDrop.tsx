import { Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { FileUp } from "lucide-react";
import { type RefObject, useState } from "react";
import { notifyError } from "../ui/ErrorNotice";
import classes from "./files.module.css";
import { filesIn } from "./folders";
import { filesInClipboard } from "./pasting";

const holdsFiles = (event: DragEvent) => !!event.dataTransfer?.types.includes("Files");
const isInDialog = () => !!document.querySelector("[aria-modal=true]");

interface Props {
  label: string;
  onFiles: (files: File[]) => void;
  /** Takes only what is dropped or pasted inside this, its positioned parent: for a page with several. */
  within?: RefObject<HTMLElement | null>;
}

/** While it is mounted, files can be dropped anywhere on the page, and cells pasted outside any field. */
export function FileDrop({ label, onFiles, within }: Props) {
  const [isOver, setOver] = useState(false);
  const takes = ({ target }: Event) =>
    !isInDialog() && (!within || (target instanceof Node && !!within.current?.contains(target)));
  useWindowEvent("dragover", (event) => {
    if (!holdsFiles(event)) return;
    // Otherwise the browser would leave the page to show the file.
    event.preventDefault();
    setOver(takes(event));
  });
  useWindowEvent("dragleave", (event) => event.relatedTarget === null && setOver(false));
  useWindowEvent("drop", (event) => {
    setOver(false);
    if (!holdsFiles(event)) return;
    event.preventDefault();
    if (event.dataTransfer && takes(event))
      filesIn(event.dataTransfer).then((files) => files.length && onFiles(files), notifyError);
  });
  useWindowEvent("paste", (event) => {
    if (!(event instanceof ClipboardEvent) || !event.clipboardData || event.defaultPrevented) return;
    const isTyping =
      event.target instanceof Element && event.target.closest("input, textarea, [contenteditable]");
    const files = isTyping || !takes(event) ? [] : filesInClipboard(event.clipboardData);
    if (!files.length) return;
    event.preventDefault();
    onFiles(files);
  });
  if (!isOver) return null;
  return (
    <div className={classes.drop} data-within={within && true}>
      <FileUp size={40} strokeWidth={1.5} />
      <Text size="lg" fw={600}>
        {label}
      </Text>
      <Text size="sm">A sheet, JSON, documents, scans, a zip or a folder</Text>
    </div>
  );
}
