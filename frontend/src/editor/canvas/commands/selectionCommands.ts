import {
  Copy,
  CopyPlus,
  FoldVertical,
  MoveRight,
  Repeat,
  Scissors,
  Shrink,
  Spline,
  Trash2,
  UnfoldVertical,
  Ungroup,
} from "lucide-react";
import { fitLoop } from "../../document/loops";
import { type FlowNode, idsOf, isCollapsed, isLoop } from "../../document/model";
import { removeSelection, toggleCollapsed } from "../../state/gestures";
import { chooseMove, chooseWire } from "../../state/rewiring";
import { copyFromMenu } from "./clipboard";
import type { Command, CommandTarget } from "./command";
import { reshape } from "./command";

const isStart = (node: FlowNode) => node.kind === "start";
const canCopy = ({ ids, step }: CommandTarget) => ids.length > (step && isStart(step) ? 1 : 0);

export const SELECTION_COMMANDS = {
  wrap: {
    label: "Wrap in a loop",
    Icon: Repeat,
    chords: ["mod+g"],
    action: ({ diagram, ids, steps }) =>
      steps.some(({ kind }) => !diagram.kinds.get(kind)?.top_level_only) &&
      (() => reshape(({ wrapSteps }) => wrapSteps(diagram, ids))),
  },
  unwrap: {
    label: "Unwrap the loop",
    Icon: Ungroup,
    chords: ["mod+shift+g"],
    action: ({ diagram, step }) =>
      step && isLoop(step) && (() => reshape(({ unwrapLoop }) => unwrapLoop(diagram, step.id))),
  },
  collapse: {
    label: "Collapse the loop",
    Icon: FoldVertical,
    chords: ["c"],
    changesNothing: true,
    action: ({ diagram, step }) =>
      step && isLoop(step) && !isCollapsed(step) && (() => toggleCollapsed(diagram, step.id)),
  },
  expand: {
    label: "Expand the loop",
    Icon: UnfoldVertical,
    chords: ["c"],
    changesNothing: true,
    action: ({ diagram, step }) => step && isCollapsed(step) && (() => toggleCollapsed(diagram, step.id)),
  },
  fit: {
    label: "Fit the loop to its steps",
    Icon: Shrink,
    chords: ["shift+f"],
    action: ({ diagram: { store, kinds }, step }) =>
      step &&
      isLoop(step) &&
      !isCollapsed(step) &&
      (() => store.edit((flow) => fitLoop(flow, kinds, step.id))),
  },
  wire: {
    label: "Wire to…",
    Icon: Spline,
    chords: ["w"],
    action: ({ diagram, step }) => step && step.kind !== "output" && (() => chooseWire(diagram, step)),
  },
  move: {
    label: "Move to…",
    Icon: MoveRight,
    chords: ["m"],
    action: ({ diagram, steps }) =>
      steps.length > 0 && !steps.some(isStart) && (() => chooseMove(diagram, idsOf(steps))),
  },
  duplicate: {
    label: "Duplicate",
    Icon: CopyPlus,
    chords: ["mod+d"],
    action: (subject) =>
      canCopy(subject) && (() => reshape(({ duplicateSelection }) => duplicateSelection(subject.diagram))),
  },
  copy: {
    label: "Copy",
    Icon: Copy,
    chords: ["mod+c"],
    isNative: true,
    changesNothing: true,
    action: (subject) => canCopy(subject) && (() => copyFromMenu(subject.diagram, "mod+c")),
  },
  cut: {
    label: "Cut",
    Icon: Scissors,
    chords: ["mod+x"],
    isNative: true,
    action: (subject) => canCopy(subject) && (() => copyFromMenu(subject.diagram, "mod+x")),
  },
  remove: {
    label: "Delete",
    Icon: Trash2,
    chords: ["delete", "backspace"],
    action: (subject) => (canCopy(subject) || subject.hasWire) && (() => removeSelection(subject.diagram)),
  },
} satisfies Record<string, Command>;
