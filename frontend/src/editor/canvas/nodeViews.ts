import type { Node, NodeProps } from "@xyflow/react";
import { sameJson } from "../../api/json";
import type { Attachment, Kind } from "../../api/types";
import { BODY, drawnExits, type Exit, freeExits, incoming } from "../document/edges";
import { soleExpression } from "../document/expressions";
import { boxOf, pillMiddle } from "../document/geometry";
import { inOrder } from "../document/groups";
import {
  enclosingLoops,
  type FlowDocument,
  type FlowNode,
  idsOf,
  isCollapsed,
  isLoop,
  type Kinds,
  lookupBy,
  type Note,
  nodesIn,
  type Size,
  titleOf,
  withDescendants,
} from "../document/model";
import { smallestLoop } from "../document/spacing";
import type { ShownProblem } from "../problems/useProblems";
import { cardSummary, costSummary, loopSummary } from "./summary";

export type PortsView = { parent?: string; hasEntry: boolean; exits: (Exit & { isFree: boolean })[] };
type StepData = { kind: string; title: string; summary: string; ports: PortsView; problems: ShownProblem[] };
type LoopData = StepData & {
  isCount: boolean;
  source?: string;
  pill: { label: string; middle: number };
  isCollapsed: boolean;
  steps: number;
  smallest: Size;
};
export type StepView = Node<StepData & { costs: string }, "step">;
export type LoopView = Node<LoopData, "loop">;
export type NoteView = Node<{ text: string }, "note">;
export type NodeView = StepView | LoopView | NoteView;

/** Below all these lie the loops, each with its back-edges just above it. What is dragged is `lifted` over the rest. */
export const LAYERS = { notes: 20, wires: 21, labels: 22, cards: 23, wireTools: 24, lifted: 30 };

export function loopLayer(flow: FlowDocument, loop: FlowNode): number {
  return 2 * enclosingLoops(flow, loop).length;
}

/** React Flow also tells a card where it is, which changes nothing that the card draws. */
export function drawsAlike(a: NodeProps<NodeView>, b: NodeProps<NodeView>): boolean {
  return a.selected === b.selected && sameJson(a.data, b.data);
}

export const LOOP_GRIP = "loop-grip";

// A port's name is the user's text, which React Flow would put into a CSS selector; so handles go by number.
export const HANDLES = { entry: "entry", back: "back", body: BODY, exit: (index: number) => `exit-${index}` };

/** What the cards show that is not in the document. Only a draft has attached files, or lacks them. */
export type Annotations = {
  attached?: Attachment[];
  /** The lengths of the loops' lists, by loop, where the server knows them. */
  lengths: ReadonlyMap<string, number>;
  problems: ShownProblem[];
};
type Sources = Annotations & { flow: FlowDocument; kinds: Kinds<Kind> };

const problemsOn = lookupBy((problem: ShownProblem) => problem.node);

function viewOf({ flow, kinds, attached, lengths, problems }: Sources, node: FlowNode): NodeView {
  const { x, y, width, height } = boxOf(node);
  const title = titleOf(node);
  const free = freeExits(flow, kinds, node).map((exit) => exit.port);
  const shownOn = isCollapsed(node) ? idsOf(withDescendants(flow, node)) : [node.id];
  const view = {
    id: node.id,
    parentId: node.parent,
    position: { x, y },
    width,
    height,
    // Without this, a rebuilt node loses its handles' places for a frame, and its wires blink.
    measured: { width, height },
    ariaLabel: title,
  };
  const data = {
    kind: node.kind,
    title,
    problems: shownOn.flatMap((id) => problemsOn(problems, id)),
    ports: {
      parent: node.parent,
      hasEntry: node.kind !== "start" || incoming(flow, node.id).length > 0,
      exits: drawnExits(flow, kinds, node).map((exit) => ({ ...exit, isFree: free.includes(exit.port) })),
    },
  };
  if (!isLoop(node)) {
    const summary = cardSummary(flow, attached, node, kinds.get(node.kind));
    return {
      ...view,
      type: "step",
      zIndex: LAYERS.cards,
      data: { ...data, summary, costs: costSummary(node) },
    };
  }
  const { mode, items, loop_var } = node.config ?? {};
  const isCount = mode === "count";
  const itemName = typeof loop_var === "string" ? loop_var : "item";
  return {
    ...view,
    type: "loop",
    zIndex: loopLayer(flow, node),
    dragHandle: `.${LOOP_GRIP}`,
    style: { pointerEvents: "none" },
    data: {
      ...data,
      summary: loopSummary(node, lengths.get(node.id)),
      isCount,
      source: isCount ? undefined : soleExpression(items),
      pill: { label: isCount ? "pass" : itemName, middle: pillMiddle(flow, node) },
      isCollapsed: isCollapsed(node),
      steps: withDescendants(flow, node).length - 1,
      smallest: smallestLoop(flow, node.id),
    },
  };
}

function noteView({ id, text, position, size }: Note): NoteView {
  return {
    id,
    type: "note",
    position,
    ...size,
    measured: size,
    zIndex: LAYERS.notes,
    ariaLabel: "Note",
    data: { text },
  };
}

/** Each loop comes before its body, and each level is in the order that it flows, which Tab then follows. */
export function nodeViews(sources: Sources): NodeView[] {
  const { flow } = sources;
  const level = (parent?: string): NodeView[] =>
    inOrder(nodesIn(flow, parent)).flatMap((node) => [
      viewOf(sources, node),
      ...(isCollapsed(node) ? [] : level(node.id)),
    ]);
  return [...level(), ...(flow.notes ?? []).map(noteView)];
}
