import { writeJson } from "../../../api/json";
import { readClip } from "../../document/clipText";
import { type FlowDocument, findNode, type Point } from "../../document/model";
import { selectedClip } from "../../state/adding";
import type { Board } from "../../state/editor";
import { currentFlow, refuses, removeSelection } from "../../state/gestures";
import { reshape } from "./command";
import { spell } from "./keys";

/** What was last cut from each board, as the clipboard has it. */
const lastCut = new WeakMap<Board, string>();

function cut(board: Board, text: string): void {
  lastCut.set(board, text);
  removeSelection(board);
}

/** Once the cut steps are back, by a paste or by Undo, the next paste is a copy of them. */
function paste(board: Board, text: string, clip: FlowDocument, at?: Point): void {
  reshape(({ pasteClip }) => {
    const isAway = !clip.nodes.some(({ id }) => findNode(currentFlow(board), id));
    pasteClip(board, clip, at, isAway && lastCut.get(board) === text);
  });
}

/** For the browser's own paste, which needs no permission and works on any address. */
export function onPaste(board: Board, event: ClipboardEvent, at?: Point): void {
  if (!board.canEdit) return;
  const text = event.clipboardData?.getData("text/plain") ?? "";
  const read = readClip(text, board.kinds);
  if ("clip" in read) {
    event.preventDefault();
    paste(board, text, read.clip, at);
  } else {
    // A later listener may have a use for it, as for cells from a spreadsheet.
    setTimeout(() => event.defaultPrevented || refuses(read.refusal));
  }
}

export function onCopyOrCut(board: Board, event: ClipboardEvent): void {
  const clip = selectedClip(board);
  if (!clip || getSelection()?.toString()) return;
  event.preventDefault();
  event.clipboardData?.setData("text/plain", writeJson(clip));
  if (event.type === "cut" && board.canEdit) cut(board, writeJson(clip));
}

function pointToKeys(chord: string): void {
  refuses(`The browser keeps its clipboard from this menu. Press ${spell(chord)} instead.`);
}

export async function copyFromMenu(board: Board, chord: "mod+c" | "mod+x"): Promise<void> {
  const text = writeJson(selectedClip(board));
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    return pointToKeys(chord);
  }
  if (chord === "mod+x") cut(board, text);
}

export async function pasteFromMenu(board: Board, at?: Point): Promise<void> {
  let text: string;
  try {
    text = await navigator.clipboard.readText();
  } catch {
    return pointToKeys("mod+v");
  }
  const read = readClip(text, board.kinds);
  if ("clip" in read) paste(board, text, read.clip, at);
  else refuses(read.refusal);
}
