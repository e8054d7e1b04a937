import {
  BODY,
  downstream,
  edgeKey,
  incoming,
  isBackEdge,
  isEntry,
  isForward,
  leavesBy,
  outgoing,
  withEdges,
  withoutEdges,
} from "./edges";
import { type FlowDocument, type FlowEdge, getNode, isLoop, type Kinds } from "./model";
import { normalize } from "./normalize";

/** Why this wire may not be drawn, if it may not. */
export function wireRefusal(flow: FlowDocument, edge: FlowEdge): string | undefined {
  const others = [...incoming(flow, edge.to), ...outgoing(flow, edge.from)];
  return others.some((other) => edgeKey(other) === edgeKey(edge))
    ? "These steps are already wired."
    : directionRefusal(flow, edge);
}

/** Why no wire may run this way, whether or not one does. */
export function directionRefusal(flow: FlowDocument, edge: FlowEdge): string | undefined {
  const [from, to] = [getNode(flow, edge.from), getNode(flow, edge.to)];
  if (isEntry(flow, edge)) return undefined;
  if (isLoop(from) && edge.port === BODY) return "The item can only go to a step inside its loop.";
  if (isBackEdge(flow, edge)) return undefined;
  if (from === to) return "A step cannot lead to itself. To repeat it, put it in a loop.";
  if (to.kind === "start") return "Nothing can come before Start.";
  if (!isForward(flow, edge))
    return "A wire cannot cross the border of a loop. Wire the loop itself instead.";
  if (downstream(flow, to.id).has(from.id))
    return "That wire would make a cycle. To repeat steps, put them in a loop.";
  return undefined;
}

/**
 * A wire between two steps replaces the entry and back-edges that stood in for it. A branch with no arms yet
 * loses all its back-edges, so that an arm left empty filters the item out.
 */
export function addWire(flow: FlowDocument, edge: FlowEdge): FlowDocument {
  if (!isForward(flow, edge)) return withEdges(flow, [edge]);
  const leaving = outgoing(flow, edge.from);
  const back = leaving.filter((other) => isBackEdge(flow, other));
  const replaced = [
    ...incoming(flow, edge.to).filter((other) => isEntry(flow, other)),
    ...back.filter((other) => back.length === leaving.length || leavesBy(other, edge)),
  ];
  return withEdges(withoutEdges(flow, replaced), [edge]);
}

export function connect(flow: FlowDocument, kinds: Kinds, edge: FlowEdge): FlowDocument {
  return normalize(addWire(flow, edge), kinds);
}

/** Why this wire may not be deleted, if it may not. */
export function disconnectRefusal(flow: FlowDocument, edge: FlowEdge): string | undefined {
  if (isEntry(flow, edge) && incoming(flow, edge.to).length === 1) {
    return "Every step in a loop needs a way in. Wire another step to it, and this wire goes by itself.";
  }
  if (isBackEdge(flow, edge) && outgoing(flow, edge.from).length === 1) {
    return "Every step in a loop needs a way back. Wire it to another step, and this wire goes by itself.";
  }
  return undefined;
}

export function disconnect(flow: FlowDocument, kinds: Kinds, edge: FlowEdge): FlowDocument {
  return normalize(withoutEdges(flow, [edge]), kinds);
}
