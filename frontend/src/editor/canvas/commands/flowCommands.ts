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
import type { Diagram } from "../../state/editor";
import { currentFlow } from "../../state/gestures";
import { selectionOf } from "../../state/store";
import { pasteFromMenu } from "./clipboard";

import type { Command } from "./command";

function selectAll(diagram: Diagram): void {
  const flow = currentFlow(diagram);
  diagram.store.select(selectionOf(flow, idsOf([...nodesIn(flow, undefined), ...(flow.notes ?? [])])));
}

function tidyUp({ store, kinds }: Diagram): void {
  store.edit((flow) => tidy(flow, kinds));
  store.reveal();
}

export const FLOW_COMMANDS = {
  add: {
    label: "Add a step",
    Icon: Plus,
    chords: ["/"],
    action:
      ({ diagram, spot }) =>
      () =>
        chooseStep(diagram, spot),
  },
  note: {
    label: "Add a note",
    Icon: StickyNote,
    chords: ["n"],
    action:
      ({ diagram, spot }) =>
      () =>
        addNoteAt(diagram, spot?.canvas),
  },
  paste: {
    label: "Paste",
    Icon: ClipboardPaste,
    chords: ["mod+v"],
    isNative: true,
    action:
      ({ diagram, spot }) =>
      () =>
        pasteFromMenu(diagram, spot?.canvas),
  },
  all: {
    label: "Select all",
    Icon: BoxSelect,
    chords: ["mod+a"],
    changesNothing: true,
    action:
      ({ diagram }) =>
      () =>
        selectAll(diagram),
  },
  undo: { label: "Undo", Icon: Undo2, chords: ["mod+z"], action: ({ diagram }) => diagram.store.undo },
  redo: {
    label: "Redo",
    Icon: Redo2,
    chords: ["mod+shift+z", "mod+y"],
    action: ({ diagram }) => diagram.store.redo,
  },
  tidy: {
    label: "Tidy",
    Icon: WandSparkles,
    chords: ["shift+t"],
    action:
      ({ diagram }) =>
      () =>
        tidyUp(diagram),
  },
  view: {
    label: "Fit the flow in view",
    Icon: Maximize,
    chords: ["f"],
    changesNothing: true,
    action:
      ({ diagram }) =>
      () =>
        diagram.store.reveal(),
  },
  help: {
    label: "Shortcuts",
    Icon: Keyboard,
    chords: ["?"],
    changesNothing: true,
    action:
      ({ diagram }) =>
      () =>
        diagram.store.showShortcuts(true),
  },
} satisfies Record<string, Command>;
