import { writeJson } from "../../../api/json";
import { readClip } from "../../document/clipText";
import { type FlowDocument, findNode, type Point } from "../../document/model";
import { selectedClip } from "../../state/adding";
import type { Diagram } from "../../state/editor";
import { currentFlow, refuses, removeSelection } from "../../state/gestures";
import { reshape } from "./command";
import { formatChord } from "./keys";

/** What was last cut from each diagram, as the clipboard has it. */
const lastCut = new WeakMap<Diagram, string>();

function cut(diagram: Diagram, text: string): void {
  lastCut.set(diagram, text);
  removeSelection(diagram);
}

/** Once the cut steps are back, by a paste or by Undo, the next paste is a copy of them. */
function paste(diagram: Diagram, text: string, clip: FlowDocument, at?: Point): void {
  reshape(({ pasteClip }) => {
    const isAway = !clip.nodes.some(({ id }) => findNode(currentFlow(diagram), id));
    pasteClip(diagram, clip, at, isAway && lastCut.get(diagram) === text);
  });
}

/** For the browser's own paste, which needs no permission and works on any address. */
export function onPaste(diagram: Diagram, event: ClipboardEvent, at?: Point): void {
  if (!diagram.canEdit) return;
  const text = event.clipboardData?.getData("text/plain") ?? "";
  const read = readClip(text, diagram.kinds);
  if ("clip" in read) {
    event.preventDefault();
    paste(diagram, text, read.clip, at);
  } else {
    // A later listener may have a use for it, as for cells from a spreadsheet.
    setTimeout(() => event.defaultPrevented || refuses(read.refusal));
  }
}

export function onCopyOrCut(diagram: Diagram, event: ClipboardEvent): void {
  const clip = selectedClip(diagram);
  if (!clip || getSelection()?.toString()) return;
  event.preventDefault();
  event.clipboardData?.setData("text/plain", writeJson(clip));
  if (event.type === "cut" && diagram.canEdit) cut(diagram, writeJson(clip));
}

function pointToKeys(chord: string): void {
  refuses(`The browser keeps its clipboard from this menu. Press ${formatChord(chord)} instead.`);
}

export async function copyFromMenu(diagram: Diagram, chord: "mod+c" | "mod+x"): Promise<void> {
  const text = writeJson(selectedClip(diagram));
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    return pointToKeys(chord);
  }
  if (chord === "mod+x") cut(diagram, text);
}

export async function pasteFromMenu(diagram: Diagram, at?: Point): Promise<void> {
  let text: string;
  try {
    text = await navigator.clipboard.readText();
  } catch {
    return pointToKeys("mod+v");
  }
  const read = readClip(text, diagram.kinds);
  if ("clip" in read) paste(diagram, text, read.clip, at);
  else refuses(read.refusal);
}
