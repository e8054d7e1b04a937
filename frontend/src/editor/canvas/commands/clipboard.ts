import { readClip } from "../../document/clipText";
import type { Point } from "../../document/model";
import { pasteClip, selectedClip } from "../../state/adding";
import type { Board } from "../../state/editor";
import { refuses, removeSelection } from "../../state/gestures";
import { spell } from "./keys";

/** For the browser's own paste, which needs no permission and works on any address. */
export function onPaste(board: Board, event: ClipboardEvent, at?: Point): void {
  if (!board.canEdit) return;
  const read = readClip(event.clipboardData?.getData("text/plain") ?? "", board.kinds);
  if ("clip" in read) {
    event.preventDefault();
    pasteClip(board, read.clip, at);
  } else {
    // A later listener may have a use for it, as for cells from a spreadsheet.
    setTimeout(() => event.defaultPrevented || refuses(read.refusal));
  }
}

export function onCopyOrCut(board: Board, event: ClipboardEvent): void {
  const clip = selectedClip(board);
  if (!clip || getSelection()?.toString()) return;
  event.preventDefault();
  event.clipboardData?.setData("text/plain", JSON.stringify(clip));
  if (event.type === "cut" && board.canEdit) removeSelection(board);
}

function pointToKeys(chord: string): void {
  refuses(`The browser keeps its clipboard from this menu. Press ${spell(chord)} instead.`);
}

export async function copyFromMenu(board: Board, chord: "mod+c" | "mod+x"): Promise<void> {
  try {
    await navigator.clipboard.writeText(JSON.stringify(selectedClip(board)));
  } catch {
    return pointToKeys(chord);
  }
  if (chord === "mod+x") removeSelection(board);
}

export async function pasteFromMenu(board: Board, at?: Point): Promise<void> {
  let text: string;
  try {
    text = await navigator.clipboard.readText();
  } catch {
    return pointToKeys("mod+v");
  }
  const read = readClip(text, board.kinds);
  if ("clip" in read) pasteClip(board, read.clip, at);
  else refuses(read.refusal);
}
