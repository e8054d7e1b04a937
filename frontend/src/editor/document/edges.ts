import { textsIn } from "../../api/json";
import {
  type FlowDocument,
  type FlowEdge,
  type FlowNode,
  findNode,
  isLoop,
  type Kinds,
  lookupBy,
} from "./model";

/** A node's exit; `port` is undefined on kinds that have only one. */
export type Exit = { from: string; port?: string };

export const BODY = "body";

const bySource = lookupBy((edge: FlowEdge) => edge.from);
const byTarget = lookupBy((edge: FlowEdge) => edge.to);

export function edgeFrom({ from, port }: Exit, to: string): FlowEdge {
  return port === undefined ? { from, to } : { from, port, to };
}

export function edgeKey(edge: FlowEdge): string {
  return JSON.stringify([edge.from, edge.port ?? null, edge.to]);
}

export function isEntry(flow: FlowDocument, edge: FlowEdge): boolean {
  return edge.port === BODY && findNode(flow, edge.to)?.parent === edge.from;
}

export function isBackEdge(flow: FlowDocument, edge: FlowEdge): boolean {
  return findNode(flow, edge.from)?.parent === edge.to;
}

/** An edge between two nodes of one level. */
export function isForward(flow: FlowDocument, edge: FlowEdge): boolean {
  return findNode(flow, edge.from)?.parent === findNode(flow, edge.to)?.parent;
}

/** The edges that lead to a node. A loop's back-edges belong to its body, not to it. */
export function incoming(flow: FlowDocument, id: string): FlowEdge[] {
  return byTarget(flow.edges, id).filter((edge) => !isBackEdge(flow, edge));
}

/** The edges that leave a node. A loop's entries belong to its body, not to it. */
export function outgoing(flow: FlowDocument, id: string): FlowEdge[] {
  return bySource(flow.edges, id).filter((edge) => !isEntry(flow, edge));
}

export function entriesOf(flow: FlowDocument, loop: string): FlowEdge[] {
  return bySource(flow.edges, loop).filter((edge) => isEntry(flow, edge));
}

export function backEdgesOf(flow: FlowDocument, loop: string): FlowEdge[] {
  return byTarget(flow.edges, loop).filter((edge) => isBackEdge(flow, edge));
}

/** The exits by which a node can lead on within its own level. */
export function exitsOf(kinds: Kinds, node: FlowNode): Exit[] {
  if (node.kind === "output") return [];
  const kind = kinds.get(node.kind);
  const own = kind?.ports_from ? textsIn(node.config?.[kind.ports_from]) : [];
  const ports = [...new Set([...own, ...(kind?.ports ?? [])])].filter(
    (port) => !isLoop(node) || port !== BODY,
  );
  return ports.length ? ports.map((port) => ({ from: node.id, port })) : [{ from: node.id }];
}

/** Also the exits that only an edge names, so that the edges of a broken or unknown node can be seen and deleted. */
export function drawnExits(flow: FlowDocument, kinds: Kinds, node: FlowNode): Exit[] {
  const used = bySource(flow.edges, node.id).filter((edge) => !(isLoop(node) && edge.port === BODY));
  const ports = new Set([...exitsOf(kinds, node), ...used].map((exit) => exit.port));
  return [...ports].map((port) => ({ from: node.id, port }));
}

export function leavesBy(edge: FlowEdge, exit: Exit): boolean {
  return edge.from === exit.from && edge.port === exit.port;
}

/** The exits that lead to no further step, though they may lead back to the loop. */
export function freeExits(flow: FlowDocument, kinds: Kinds, node: FlowNode): Exit[] {
  return exitsOf(kinds, node).filter(
    (exit) => !outgoing(flow, node.id).some((edge) => leavesBy(edge, exit) && isForward(flow, edge)),
  );
}

function reach(flow: FlowDocument, id: string, tail: "from" | "to", head: "from" | "to"): Set<string> {
  const edgesAt = tail === "from" ? bySource : byTarget;
  const found = new Set([id]);
  for (const current of found) {
    for (const edge of edgesAt(flow.edges, current)) if (isForward(flow, edge)) found.add(edge[head]);
  }
  return found;
}

/** The node and all that follow it in its level, nearest first. */
export function downstream(flow: FlowDocument, id: string): Set<string> {
  return reach(flow, id, "from", "to");
}

/** The node and all that lead to it in its level, nearest first. */
export function upstream(flow: FlowDocument, id: string): Set<string> {
  return reach(flow, id, "to", "from");
}

export function withEdges(flow: FlowDocument, added: FlowEdge[]): FlowDocument {
  const edges = new Map([...flow.edges, ...added].map((edge) => [edgeKey(edge), edge]));
  return { ...flow, edges: [...edges.values()] };
}

export function withoutEdges(flow: FlowDocument, removed: FlowEdge[]): FlowDocument {
  const keys = new Set(removed.map(edgeKey));
  return { ...flow, edges: flow.edges.filter((edge) => !keys.has(edgeKey(edge))) };
}
