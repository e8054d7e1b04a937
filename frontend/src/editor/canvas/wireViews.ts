import type { Edge } from "@xyflow/react";
import { BODY, backEdgesOf, drawnExits, edgeKey, isBackEdge } from "../document/edges";
import { BACK_LANE, boxOf, end, exitPoint, PILL, pillMiddle } from "../document/geometry";
import { inOrder } from "../document/groups";
import {
  type FlowDocument,
  type FlowEdge,
  type FlowNode,
  getNode,
  isHidden,
  isLoop,
  type Kinds,
  nodesIn,
} from "../document/model";
import { HANDLES, LAYERS, loopLayer } from "./nodeViews";

/** How far a back-edge runs right of its exit, and below its loop's item pill. */
export type BackRoute = { right: number; down: number };
export type WireView = Edge<
  { edge: FlowEdge; label?: string; isEntry: boolean; back?: BackRoute; isLifted?: boolean },
  "wire"
>;

const TURN = 52;
/** Room for the label and the `+` of the port that a back-edge leaves by. */
const LABELLED_TURN = 88;

/** It turns down at the first place where no step of the body is in the way. */
function backRoute(flow: FlowDocument, kinds: Kinds, edge: FlowEdge): BackRoute {
  const loop = getNode(flow, edge.to);
  const start = exitPoint(flow, kinds, edge);
  const reachOf = (node: FlowNode) =>
    drawnExits(flow, kinds, node)[0]?.port === undefined ? TURN : LABELLED_TURN;
  const lower = inOrder(nodesIn(flow, loop.id)).filter((node) => boxOf(node).y > start.y);
  const turn = lower.reduce(
    (x, node) => (boxOf(node).x - TURN / 2 < x ? Math.max(x, end(boxOf(node), "x") + reachOf(node)) : x),
    start.x + reachOf(getNode(flow, edge.from)),
  );
  return {
    right: turn - start.x,
    down: boxOf(loop).height - BACK_LANE - pillMiddle(flow, loop) - PILL.height / 2,
  };
}

export function wireViews(flow: FlowDocument, kinds: Kinds): WireView[] {
  const isShown = (id: string) => !isHidden(flow, getNode(flow, id));
  return flow.edges
    .filter(({ from, to }) => isShown(from) && isShown(to))
    .map((edge) => {
      const source = getNode(flow, edge.from);
      const isEntry = isLoop(source) && edge.port === BODY;
      const isBack = isBackEdge(flow, edge);
      const exit = drawnExits(flow, kinds, source).findIndex(({ port }) => port === edge.port);
      // A loop's back-edges share one lane, so only the first is labelled.
      const isFirstBack = backEdgesOf(flow, edge.to)[0] === edge;
      const backLabel = getNode(flow, edge.to).config?.mode === "count" ? "next pass" : "next item";
      const forwardLabel = isEntry ? undefined : edge.port;
      return {
        id: edgeKey(edge),
        type: "wire",
        source: edge.from,
        target: edge.to,
        sourceHandle: isEntry ? HANDLES.body : HANDLES.exit(exit),
        targetHandle: isBack ? HANDLES.back : HANDLES.entry,
        // Under an inner loop, so that it does not cross the `+` on that loop's exit.
        zIndex: isBack ? loopLayer(flow, getNode(flow, edge.to)) + 1 : LAYERS.wires,
        ariaLabel: `Wire from ${edge.from}${edge.port === undefined ? "" : ` (${edge.port})`} to ${edge.to}`,
        data: isBack
          ? { edge, isEntry, back: backRoute(flow, kinds, edge), label: isFirstBack ? backLabel : undefined }
          : { edge, isEntry, label: forwardLabel },
      };
    });
}
