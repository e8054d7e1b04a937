// A group is some nodes of one level, named by their ids. One step is a group of one.
import { type Exit, edgeFrom, exitsOf, incoming, isForward, outgoing, withoutEdges } from "./edges";
import { boxOf, flowAxis } from "./geometry";
import {
  enclosingLoops,
  type FlowDocument,
  type FlowEdge,
  type FlowNode,
  getNode,
  type Kinds,
} from "./model";
import { addWire } from "./wires";

/** The nodes among these ids that no loop among them holds already. */
export function outermost(flow: FlowDocument, ids: string[]): FlowNode[] {
  const chosen = new Set(ids);
  return flow.nodes.filter(
    (node) => chosen.has(node.id) && !enclosingLoops(flow, node).some((loop) => chosen.has(loop.id)),
  );
}

export function shareLevel(nodes: FlowNode[]): boolean {
  return new Set(nodes.map((node) => node.parent)).size === 1;
}

/** In the direction that their level flows. */
export function inOrder(nodes: FlowNode[]): FlowNode[] {
  const along = (node: FlowNode) => boxOf(node)[flowAxis(node.parent)];
  return nodes.toSorted((a, b) => along(a) - along(b));
}

/** The wires between a group and the rest of its level, entries and back-edges included. */
export function borderOf(flow: FlowDocument, ids: string[]): { arriving: FlowEdge[]; leaving: FlowEdge[] } {
  const members = new Set(ids);
  return {
    arriving: ids.flatMap((id) => incoming(flow, id)).filter((edge) => !members.has(edge.from)),
    leaving: ids.flatMap((id) => outgoing(flow, id)).filter((edge) => !members.has(edge.to)),
  };
}

/** The members that no other member leads to. A cycle has none, so there the first stands in. */
export function headsOf(flow: FlowDocument, ids: string[]): FlowNode[] {
  const members = new Set(ids);
  const nodes = inOrder(ids.map((id) => getNode(flow, id)));
  const heads = nodes.filter(({ id }) => !incoming(flow, id).some((edge) => members.has(edge.from)));
  return heads.length ? heads : nodes.slice(0, 1);
}

/** The first exit of each member that leads to no other member. */
export function tailsOf(flow: FlowDocument, kinds: Kinds, ids: string[]): Exit[] {
  const members = new Set(ids);
  return ids
    .filter((id) => !outgoing(flow, id).some((edge) => members.has(edge.to)))
    .flatMap((id) => exitsOf(kinds, getNode(flow, id)).slice(0, 1));
}

/** Takes away the wires around a group, and joins what came before it to what came after. */
export function unwire(flow: FlowDocument, ids: string[]): FlowDocument {
  const members = new Set(ids);
  const { arriving, leaving } = borderOf(flow, ids);
  const bridgesFrom = (source: FlowEdge) => {
    const reached = new Set([source.to]);
    for (const id of reached) {
      if (!members.has(id)) continue;
      for (const edge of outgoing(flow, id)) if (isForward(flow, edge)) reached.add(edge.to);
    }
    return [...reached].filter((id) => !members.has(id)).map((id) => edgeFrom(source, id));
  };
  const bridges = arriving.filter((edge) => isForward(flow, edge)).flatMap(bridgesFrom);
  return bridges.reduce(addWire, withoutEdges(flow, [...arriving, ...leaving]));
}
