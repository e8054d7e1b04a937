// One list feeds the keys, the menu, the selection's bar and the shortcut sheet.
import {
  BoxSelect,
  ClipboardPaste,
  Copy,
  CopyPlus,
  FoldVertical,
  Keyboard,
  type LucideIcon,
  Maximize,
  MoveRight,
  Plus,
  Redo2,
  Repeat,
  Scissors,
  Shrink,
  Spline,
  StickyNote,
  Trash2,
  Undo2,
  UnfoldVertical,
  Ungroup,
  WandSparkles,
} from "lucide-react";
import { outermost } from "../../document/groups";
import { tidy } from "../../document/layout";
import { fitLoop } from "../../document/loops";
import { type FlowNode, idsOf, isCollapsed, isLoop, nodesIn, titleOf } from "../../document/model";
import { addNoteAt, chooseStep, duplicateSelection, type Spot } from "../../state/adding";
import type { Board } from "../../state/editor";
import { currentFlow, removeSelection, toggleCollapsed, unwrapLoop, wrapSteps } from "../../state/gestures";
import { chooseMove, chooseWire } from "../../state/rewiring";
import { selectedIds, selectionOf } from "../../state/selection";
import { copyFromMenu, pasteFromMenu } from "./clipboard";
import { spell } from "./keys";

/** What a command acts on. `step` is the selected step when there is just one. */
export type Subject = {
  board: Board;
  ids: string[];
  steps: FlowNode[];
  step?: FlowNode;
  hasWire: boolean;
  spot?: Spot;
};

export type Command = {
  label: string;
  Icon: LucideIcon;
  /** The first is the one shown. */
  chords: string[];
  /** Its keys are the browser's own, and reach the canvas as a clipboard event. */
  isNative?: boolean;
  changesNothing?: boolean;
  /** What it would do to this subject, if anything. */
  action: (subject: Subject) => (() => void) | false | undefined;
};

export function subjectOf(board: Board, spot?: Spot): Subject {
  const state = board.store.state.getState();
  const ids = selectedIds(state);
  const steps = outermost(state.flow, ids);
  return {
    board,
    ids,
    steps,
    step: steps.length === 1 ? steps[0] : undefined,
    hasWire: !!state.selection?.edge,
    spot,
  };
}

const isStart = (node: FlowNode) => node.kind === "start";
const canCopy = ({ ids, step }: Subject) => ids.length > (step && isStart(step) ? 1 : 0);

export const ON_SELECTION = {
  wrap: {
    label: "Wrap in a loop",
    Icon: Repeat,
    chords: ["mod+g"],
    action: ({ board, ids, steps }) =>
      steps.some(({ kind }) => !board.kinds.get(kind)?.top_level_only) && (() => wrapSteps(board, ids)),
  },
  unwrap: {
    label: "Unwrap the loop",
    Icon: Ungroup,
    chords: ["mod+shift+g"],
    action: ({ board, step }) => step && isLoop(step) && (() => unwrapLoop(board, step.id)),
  },
  collapse: {
    label: "Collapse the loop",
    Icon: FoldVertical,
    chords: ["c"],
    changesNothing: true,
    action: ({ board, step }) =>
      step && isLoop(step) && !isCollapsed(step) && (() => toggleCollapsed(board, step.id)),
  },
  expand: {
    label: "Expand the loop",
    Icon: UnfoldVertical,
    chords: ["c"],
    changesNothing: true,
    action: ({ board, step }) => step && isCollapsed(step) && (() => toggleCollapsed(board, step.id)),
  },
  fit: {
    label: "Fit the loop to its steps",
    Icon: Shrink,
    chords: ["shift+f"],
    action: ({ board: { store, kinds }, step }) =>
      step &&
      isLoop(step) &&
      !isCollapsed(step) &&
      (() => store.edit((flow) => fitLoop(flow, kinds, step.id))),
  },
  wire: {
    label: "Wire to…",
    Icon: Spline,
    chords: ["w"],
    action: ({ board, step }) => step && step.kind !== "output" && (() => chooseWire(board, step)),
  },
  move: {
    label: "Move to…",
    Icon: MoveRight,
    chords: ["m"],
    action: ({ board, steps }) =>
      steps.length > 0 && !steps.some(isStart) && (() => chooseMove(board, idsOf(steps))),
  },
  duplicate: {
    label: "Duplicate",
    Icon: CopyPlus,
    chords: ["mod+d"],
    action: (subject) => canCopy(subject) && (() => duplicateSelection(subject.board)),
  },
  copy: {
    label: "Copy",
    Icon: Copy,
    chords: ["mod+c"],
    isNative: true,
    changesNothing: true,
    action: (subject) => canCopy(subject) && (() => copyFromMenu(subject.board, "mod+c")),
  },
  cut: {
    label: "Cut",
    Icon: Scissors,
    chords: ["mod+x"],
    isNative: true,
    action: (subject) => canCopy(subject) && (() => copyFromMenu(subject.board, "mod+x")),
  },
  remove: {
    label: "Delete",
    Icon: Trash2,
    chords: ["delete", "backspace"],
    action: (subject) => (canCopy(subject) || subject.hasWire) && (() => removeSelection(subject.board)),
  },
} satisfies Record<string, Command>;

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

export function actionOf(command: Command, subject: Subject): (() => void) | undefined {
  return ((subject.board.canEdit || command.changesNothing) && command.action(subject)) || undefined;
}

/** Lists what can be done to the selection or, without one, to the flow. */
export function chooseCommand(subject: Subject, at = subject.spot?.screen): void {
  const { board, ids, step, hasWire } = subject;
  const hasSelection = ids.length > 0 || hasWire;
  const commands: Command[] = hasSelection
    ? [ON_FLOW.add, ...Object.values(ON_SELECTION), ON_FLOW.paste]
    : Object.values(ON_FLOW);
  const choices = commands.flatMap((command) => {
    const { label, Icon, chords } = command;
    const pick = actionOf(command, subject);
    return pick ? { key: label, label, icon: Icon, keys: chords.map(spell)[0], pick } : [];
  });
  const title =
    step && ids.length === 1
      ? titleOf(step)
      : hasWire
        ? "This wire"
        : ids.length
          ? "The selection"
          : "This flow";
  if (choices.length) board.store.choose({ title, prompt: "Action", choices, at });
}
