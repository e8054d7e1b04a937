import { Graph, layout } from "@dagrejs/dagre";
import { drawnExits, leavesBy } from "./edges";
import { BODY_PADDING, boxOf, EMPTY_LOOP, flowAxis, GAP, ORIGIN, SIDE_GAP } from "./geometry";
import { type FlowDocument, type FlowNode, isLoop, type Kinds, nodesIn, updateNode } from "./model";
import { sizeCards, smallestLoop } from "./room";

/** Wider than the gap of a dropped step, since any wire here may carry a port's label. */
const RANK_GAP = { x: GAP.x + 16, y: GAP.y + 8 };
/** What an outermost loop's header needs, which is more than a body of one step. */
const HEADER_WIDTH = 540;

function placeLevel(flow: FlowDocument, kinds: Kinds, parent: string | undefined): FlowDocument {
  const level = nodesIn(flow, parent);
  if (!level.length) return flow;
  const axis = flowAxis(parent);
  const graph = new Graph();
  graph.setGraph({ rankdir: axis === "x" ? "LR" : "TB", ranksep: RANK_GAP[axis], nodesep: SIDE_GAP });
  // dagre keeps its nodes in plain objects, where an id such as "constructor" is already taken.
  const key = (id: string) => `node:${id}`;
  for (const node of level) {
    const { width, height } = boxOf(node);
    graph.setNode(key(node.id), { width, height });
  }
  for (const exit of level.flatMap((node) => drawnExits(flow, kinds, node))) {
    for (const { from, to } of flow.edges.filter((edge) => leavesBy(edge, exit))) {
      if (from !== to && graph.hasNode(key(to))) graph.setEdge(key(from), key(to), {});
    }
  }
  // Without its reordering, dagre keeps a branch's arms in the order of the exits, so their wires do not cross.
  layout(graph, { disableOptimalOrderHeuristic: true, useDynamic: false });

  const corner = parent === undefined ? ORIGIN : { x: BODY_PADDING.left, y: BODY_PADDING.top };
  const placed = (node: FlowNode) => {
    const { x, y, width, height } = graph.node(key(node.id));
    return { ...node, position: { x: corner.x + x - width / 2, y: corner.y + y - height / 2 } };
  };
  return { ...flow, nodes: flow.nodes.map((node) => (node.parent === parent ? placed(node) : node)) };
}

function layOut(before: FlowDocument, kinds: Kinds, parent: string | undefined): FlowDocument {
  let flow = before;
  for (const { id } of nodesIn(flow, parent).filter(isLoop)) {
    flow = layOut(flow, kinds, id);
    const size = nodesIn(flow, id).length ? smallestLoop(flow, id) : EMPTY_LOOP;
    flow = updateNode(flow, id, (loop) => ({
      ...loop,
      size: parent === undefined ? { ...size, width: Math.max(size.width, HEADER_WIDTH) } : size,
    }));
  }
  return placeLevel(flow, kinds, parent);
}

export function tidy(flow: FlowDocument, kinds: Kinds): FlowDocument {
  return layOut(sizeCards(flow, kinds), kinds, undefined);
}
