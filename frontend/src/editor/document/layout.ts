import { Graph, layout } from "@dagrejs/dagre";
import { drawnExits, leavesBy, outgoing } from "./edges";
import { BODY_CORNER, boxOf, flowAxis, GAP, ORIGIN, SIDE_GAP } from "./geometry";
import {
  type FlowDocument,
  type FlowNode,
  isLoop,
  type Kinds,
  nodesIn,
  type Point,
  updateNode,
} from "./model";
import { setNotesAside } from "./notes";
import { sizeCards, snugSize } from "./spacing";

/** Wider than the gap of a dropped step, since any wire here may carry a port's label. */
const RANK_GAP = { x: GAP.x + 16, y: GAP.y + 8 };

/** Lays out some nodes of one level by their wires, from a corner on. */
export function arrange(flow: FlowDocument, kinds: Kinds, level: FlowNode[], corner: Point): FlowDocument {
  if (!level[0]) return flow;
  const axis = flowAxis(level[0].parent);
  const graph = new Graph();
  graph.setGraph({ rankdir: axis === "x" ? "LR" : "TB", ranksep: RANK_GAP[axis], nodesep: SIDE_GAP });
  // dagre keeps its nodes in plain objects, where an id such as "constructor" is already taken.
  const key = (id: string) => `node:${id}`;
  for (const node of level) {
    const { width, height } = boxOf(node);
    graph.setNode(key(node.id), { width, height });
  }
  for (const exit of level.flatMap((node) => drawnExits(flow, kinds, node))) {
    for (const { from, to } of outgoing(flow, exit.from).filter((edge) => leavesBy(edge, exit))) {
      if (from !== to && graph.hasNode(key(to))) graph.setEdge(key(from), key(to), {});
    }
  }
  // Without its reordering, dagre keeps a branch's arms in the order of the exits, so their wires do not cross.
  layout(graph, { disableOptimalOrderHeuristic: true, useDynamic: false });

  const placed = (node: FlowNode) => {
    const { x, y, width, height } = graph.node(key(node.id));
    return { ...node, position: { x: corner.x + x - width / 2, y: corner.y + y - height / 2 } };
  };
  return { ...flow, nodes: flow.nodes.map((node) => (graph.hasNode(key(node.id)) ? placed(node) : node)) };
}

function layOut(before: FlowDocument, kinds: Kinds, parent: string | undefined): FlowDocument {
  let flow = before;
  for (const { id } of nodesIn(flow, parent).filter(isLoop)) {
    flow = layOut(flow, kinds, id);
    const size = snugSize(flow, id);
    flow = updateNode(flow, id, (loop) => ({ ...loop, size }));
  }
  return arrange(flow, kinds, nodesIn(flow, parent), parent === undefined ? ORIGIN : BODY_CORNER);
}

export function tidy(flow: FlowDocument, kinds: Kinds): FlowDocument {
  return setNotesAside(layOut(sizeCards(flow, kinds), kinds, undefined));
}
