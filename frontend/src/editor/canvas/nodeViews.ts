import type { Node } from "@xyflow/react";
import type { Attachment, Kind } from "../../api/types";
import { BODY, drawnExits, type Exit, freeExits } from "../document/edges";
import { soleExpression } from "../document/expressions";
import { type Axis, boxOf, flowAxis, pillMiddle } from "../document/geometry";
import {
  enclosingLoops,
  type FlowDocument,
  type FlowNode,
  isLoop,
  nodesIn,
  type Size,
  titleOf,
  withDescendants,
} from "../document/model";
import { smallestLoop } from "../document/room";
import type { ShownProblem } from "../problems/useProblems";
import { cardSummary, loopSummary } from "./summary";

export type PortsView = { axis: Axis; hasEntry: boolean; exits: (Exit & { isFree: boolean })[] };
type StepData = { kind: string; title: string; summary: string; ports: PortsView; problems: ShownProblem[] };
type LoopData = StepData & {
  isCount: boolean;
  source?: string;
  pill: { label: string; middle: number };
  isEmpty: boolean;
  smallest: Size;
};
export type StepView = Node<StepData, "step">;
export type LoopView = Node<LoopData, "loop">;
export type NodeView = StepView | LoopView;

/** Loops lie at their depth, which is at most 8, or that much above `lifted` while they are dragged. */
export const LAYERS = { lifted: 10, wires: 20, labels: 21, cards: 22 };
export const LOOP_GRIP = "loop-grip";

// A port's name is the user's text, which React Flow would put into a CSS selector; so handles go by number.
export const HANDLES = { entry: "entry", back: "back", body: BODY, exit: (index: number) => `exit-${index}` };

/** What the cards show that is not in the document. */
export type Marks = { attached: Attachment[]; problems: ShownProblem[] };
type Sources = Marks & { flow: FlowDocument; kinds: ReadonlyMap<string, Kind> };

function viewOf({ flow, kinds, attached, problems }: Sources, node: FlowNode): NodeView {
  const { x, y, width, height } = boxOf(node);
  const title = titleOf(node);
  const free = freeExits(flow, kinds, node).map((exit) => exit.port);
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
    problems: problems.filter((problem) => problem.node === node.id),
    ports: {
      axis: flowAxis(node.parent),
      hasEntry: node.kind !== "start" || flow.edges.some((edge) => edge.to === node.id),
      exits: drawnExits(flow, kinds, node).map((exit) => ({ ...exit, isFree: free.includes(exit.port) })),
    },
  };
  if (!isLoop(node)) {
    const summary = cardSummary(flow, attached, node, kinds.get(node.kind));
    return { ...view, type: "step", zIndex: LAYERS.cards, data: { ...data, summary } };
  }
  const { mode, items, loop_var } = node.config ?? {};
  const isCount = mode === "count";
  const itemName = typeof loop_var === "string" ? loop_var : "item";
  return {
    ...view,
    type: "loop",
    zIndex: enclosingLoops(flow, node).length,
    dragHandle: `.${LOOP_GRIP}`,
    style: { pointerEvents: "none" },
    data: {
      ...data,
      summary: loopSummary(flow, attached, node),
      isCount,
      source: isCount ? undefined : soleExpression(items),
      pill: { label: isCount ? "pass" : itemName, middle: pillMiddle(flow, node) },
      isEmpty: !nodesIn(flow, node.id).length,
      smallest: smallestLoop(flow, node.id),
    },
  };
}

/** Each loop comes before its body. */
export function nodeViews(sources: Sources): NodeView[] {
  return nodesIn(sources.flow, undefined)
    .flatMap((node) => withDescendants(sources.flow, node))
    .map((node) => viewOf(sources, node));
}
