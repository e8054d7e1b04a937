import { BODY, type Exit, freeExits, incoming, isEntry, isForward, outgoing } from "./edges";
import { boxOf, end, flowAxis } from "./geometry";
import {
  enclosingLoops,
  type FlowDocument,
  type FlowEdge,
  type FlowNode,
  findNode,
  getNode,
  isLoop,
  type Kinds,
  nodesIn,
  titleOf,
} from "./model";

/** Where a step joins the flow: in which loop, after which exit and, when it splits a wire, before which node. */
export type Placement = { parent?: string; after?: Exit; before?: string };

const DEEPEST_NESTING = 8;

export function least<T>(candidates: T[], measure: (candidate: T) => number): T | undefined {
  return candidates.map((value) => ({ value, by: measure(value) })).sort((a, b) => a.by - b.by)[0]?.value;
}

/** Where a step goes that is put on a wire. */
export function placementOn(flow: FlowDocument, edge: FlowEdge): Placement {
  const after = { from: edge.from, port: edge.port };
  if (isEntry(flow, edge)) return { parent: edge.from, after, before: edge.to };
  const { parent } = getNode(flow, edge.from);
  return isForward(flow, edge) ? { parent, after, before: edge.to } : { parent, after };
}

/** How many loops deep a node is, itself included. */
export function nesting(flow: FlowDocument, node: FlowNode): number {
  return isLoop(node) ? 1 + Math.max(0, ...nodesIn(flow, node.id).map((inner) => nesting(flow, inner))) : 0;
}

export function depthRefusal(depth: number): string | undefined {
  return depth > DEEPEST_NESTING ? `Loops can nest ${DEEPEST_NESTING} deep at most.` : undefined;
}

/** Why this node, whose body is in `home`, may not go into that loop, if it may not. */
export function placementRefusal(
  flow: FlowDocument,
  kinds: Kinds,
  node: FlowNode,
  parent?: string,
  home = flow,
): string | undefined {
  const loop = findNode(flow, parent);
  if (!loop) return undefined;
  const kind = kinds.get(node.kind);
  if (kind?.top_level_only) return `${kind.title} cannot go inside a loop.`;
  return depthRefusal(enclosingLoops(flow, loop).length + 1 + nesting(home, node));
}

/** How a step is wired when it is added after a node, not dropped. */
export function placementAfter(flow: FlowDocument, kinds: Kinds, node: FlowNode): Placement {
  const { parent } = node;
  const [free] = freeExits(flow, kinds, node);
  if (free) return { parent, after: free };
  const wire =
    outgoing(flow, node.id).find((edge) => isForward(flow, edge)) ??
    incoming(flow, node.id).find((edge) => isForward(flow, edge));
  return wire ? placementOn(flow, wire) : { parent };
}

/** After the last step of a level, though before its Output. */
export function placementAtEnd(flow: FlowDocument, kinds: Kinds, parent: string | undefined): Placement {
  const last = least(nodesIn(flow, parent), (node) => -end(boxOf(node), flowAxis(parent)));
  if (last) return placementAfter(flow, kinds, last);
  return parent === undefined ? {} : { parent, after: { from: parent, port: BODY } };
}

/** The selection's own body if it is an empty loop, or else the nearest place after it that takes what is added. */
export function placementBySelection(
  flow: FlowDocument,
  kinds: Kinds,
  fits: (parent?: string) => boolean,
  selected?: FlowNode,
): Placement {
  if (selected && isLoop(selected) && !nodesIn(flow, selected.id).length && fits(selected.id)) {
    return placementAtEnd(flow, kinds, selected.id);
  }
  const anchor = selected && [selected, ...enclosingLoops(flow, selected)].find((node) => fits(node.parent));
  return anchor ? placementAfter(flow, kinds, anchor) : placementAtEnd(flow, kinds, undefined);
}

/** In the user's words, such as "Between Start and Loop". */
export function describePlacement(flow: FlowDocument, { parent, after, before }: Placement): string {
  if (!after) return "Not wired to anything";
  const title = (id: string) => titleOf(getNode(flow, id));
  if (after.from === parent) return `First in ${title(parent)}`;
  const isArm = after.port !== undefined && after.port !== "after";
  const source = isArm ? `${title(after.from)} (${after.port})` : title(after.from);
  const place = before === undefined ? `After ${source}` : `Between ${source} and ${title(before)}`;
  return parent === undefined ? place : `${place}, in ${title(parent)}`;
}
