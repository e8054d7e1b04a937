import {
  BoxSelect,
  ClipboardPaste,
  Keyboard,
  Maximize,
  Plus,
  Redo2,
  StickyNote,
  Undo2,
  WandSparkles,
} from "lucide-react";
import { tidy } from "../../document/layout";
import { idsOf, nodesIn } from "../../document/model";
import { addNoteAt, chooseStep } from "../../state/adding";
import type { Board } from "../../state/editor";
import { currentFlow } from "../../state/gestures";
import { selectionOf } from "../../state/store";
import { pasteFromMenu } from "./clipboard";

import type { Command } from "./command";

function selectAll(board: Board): void {
  const flow = currentFlow(board);
  board.store.select(selectionOf(flow, idsOf([...nodesIn(flow, undefined), ...(flow.notes ?? [])])));
}

function tidyUp({ store, kinds }: Board): void {
  store.edit((flow) => tidy(flow, kinds));
  store.reveal();
}

export const ON_FLOW = {
  add: {
    label: "Add a step",
    Icon: Plus,
    chords: ["/"],
    action:
      ({ board, spot }) =>
      () =>
        chooseStep(board, spot),
  },
  note: {
    label: "Add a note",
    Icon: StickyNote,
    chords: ["n"],
    action:
      ({ board, spot }) =>
      () =>
        addNoteAt(board, spot?.canvas),
  },
  paste: {
    label: "Paste",
    Icon: ClipboardPaste,
    chords: ["mod+v"],
    isNative: true,
    action:
      ({ board, spot }) =>
      () =>
        pasteFromMenu(board, spot?.canvas),
  },
  all: {
    label: "Select all",
    Icon: BoxSelect,
    chords: ["mod+a"],
    changesNothing: true,
    action:
      ({ board }) =>
      () =>
        selectAll(board),
  },
  undo: { label: "Undo", Icon: Undo2, chords: ["mod+z"], action: ({ board }) => board.store.undo },
  redo: {
    label: "Redo",
    Icon: Redo2,
    chords: ["mod+shift+z", "mod+y"],
    action: ({ board }) => board.store.redo,
  },
  tidy: {
    label: "Tidy",
    Icon: WandSparkles,
    chords: ["shift+t"],
    action:
      ({ board }) =>
      () =>
        tidyUp(board),
  },
  view: {
    label: "Fit the flow in view",
    Icon: Maximize,
    chords: ["f"],
    changesNothing: true,
    action:
      ({ board }) =>
      () =>
        board.store.reveal(),
  },
  help: {
    label: "Shortcuts",
    Icon: Keyboard,
    chords: ["?"],
    changesNothing: true,
    action:
      ({ board }) =>
      () =>
        board.store.showShortcuts(true),
  },
} satisfies Record<string, Command>;
