import { BODY, type Exit, exitsOf, freeExits, isBackEdge, isEntry, isForward, outgoing } from "./edges";
import {
  across,
  BACK_LANE,
  boxOf,
  canvasBox,
  contains,
  end,
  entryPoint,
  exitPoint,
  flowAxis,
  middle,
  relativeTo,
} from "./geometry";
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
  type Point,
  withDescendants,
} from "./model";

/** Where a step joins the flow: in which loop, after which exit and, when it splits a wire, before which node. */
export type Landing = { parent?: string; after?: Exit; before?: string };

const DEEPEST_NESTING = 8;
/** How near a wire a drop counts as on it. */
const WIRE_REACH = 22;

function least<T>(candidates: T[], measure: (candidate: T) => number): T | undefined {
  return candidates.map((value) => ({ value, by: measure(value) })).sort((a, b) => a.by - b.by)[0]?.value;
}

function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

function distanceToLine(point: Point, a: Point, b: Point): number {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const share = Math.min(
    1,
    Math.max(0, ((point.x - a.x) * dx + (point.y - a.y) * dy) / (dx * dx + dy * dy || 1)),
  );
  return distance(point, { x: a.x + share * dx, y: a.y + share * dy });
}

function splitting(parent: string | undefined, { from, port, to }: FlowEdge): Landing {
  return { parent, after: { from, port }, before: to };
}

/** The deepest loop under a point of the canvas, apart from the node being moved and what it holds. */
export function loopAt(flow: FlowDocument, point: Point, moving?: FlowNode): string | undefined {
  const carried = moving ? withDescendants(flow, moving) : [];
  const loops = flow.nodes.filter(
    (node) => isLoop(node) && !carried.includes(node) && contains(canvasBox(flow, node), point),
  );
  return least(loops, (loop) => -enclosingLoops(flow, loop).length)?.id;
}

/** Why this node may not go into that loop, if it may not. */
export function landingRefusal(
  flow: FlowDocument,
  kinds: Kinds,
  node: FlowNode,
  parent?: string,
): string | undefined {
  const loop = findNode(flow, parent);
  if (!loop) return undefined;
  const kind = kinds.get(node.kind);
  if (kind?.top_level_only) return `${kind.title} cannot go inside a loop.`;
  const nesting = (current: FlowNode): number =>
    isLoop(current) ? 1 + Math.max(0, ...nodesIn(flow, current.id).map(nesting)) : 0;
  const depth = enclosingLoops(flow, loop).length + 1 + nesting(node);
  return depth > DEEPEST_NESTING ? `Loops can nest ${DEEPEST_NESTING} deep at most.` : undefined;
}

/** Of a node's free exits, the first; or the last, for a drop that is clearly on that side. */
function likelyExit(flow: FlowDocument, kinds: Kinds, node: FlowNode, point: Point): Exit | undefined {
  const side = across(flowAxis(node.parent));
  return freeExits(flow, kinds, node).at(point[side] > end(boxOf(node), side) ? -1 : 0);
}

function wiresIn(flow: FlowDocument, parent: string | undefined): FlowEdge[] {
  return flow.edges.filter(
    (edge) => getNode(flow, edge.to).parent === parent && (isForward(flow, edge) || isEntry(flow, edge)),
  );
}

function distanceToWire(flow: FlowDocument, kinds: Kinds, point: Point, edge: FlowEdge): number {
  return distanceToLine(point, exitPoint(flow, kinds, edge), entryPoint(getNode(flow, edge.to)));
}

/** Splits the wire of the level `parent` that is under a point of the canvas, if one is. */
export function landingOnWire(
  flow: FlowDocument,
  kinds: Kinds,
  parent: string | undefined,
  at: Point,
): Landing | undefined {
  const point = relativeTo(flow, parent, at);
  const offWire = (edge: FlowEdge) => distanceToWire(flow, kinds, point, edge);
  const nearest = least(wiresIn(flow, parent), offWire);
  return nearest && offWire(nearest) <= WIRE_REACH ? splitting(parent, nearest) : undefined;
}

/** How a step dropped at a point of the canvas is wired, in the level `parent`. */
export function landingAt(flow: FlowDocument, kinds: Kinds, parent: string | undefined, at: Point): Landing {
  const onWire = landingOnWire(flow, kinds, parent, at);
  if (onWire) return onWire;

  const point = relativeTo(flow, parent, at);
  const axis = flowAxis(parent);
  const startOf = (exit: Exit) => exitPoint(flow, kinds, exit);
  // A branch's empty arm attracts from further away than the end of its other arm does.
  const pull = (exit: Exit) =>
    distance(point, startOf(exit)) / exitsOf(kinds, getNode(flow, exit.from)).length ** 2;
  const passed = nodesIn(flow, parent).filter((node) => middle(boxOf(node), axis) < point[axis]);
  const free = least(
    passed.flatMap((node) => likelyExit(flow, kinds, node, point) ?? []),
    pull,
  );
  if (free) return { parent, after: free };

  const loop = findNode(flow, parent);
  if (loop && Math.abs(boxOf(loop).height - BACK_LANE - point.y) <= WIRE_REACH) {
    const back = flow.edges.filter((edge) => edge.to === loop.id && isBackEdge(flow, edge));
    const last = least(back, pull);
    if (last) return { parent, after: { from: last.from, port: last.port } };
  }

  const straddling = wiresIn(flow, parent).filter(
    (edge) => startOf(edge)[axis] < point[axis] && point[axis] < boxOf(getNode(flow, edge.to))[axis],
  );
  const between = least(straddling, (edge) => distanceToWire(flow, kinds, point, edge));
  if (between) return splitting(parent, between);

  const fork = least(
    passed.flatMap((node) => exitsOf(kinds, node)),
    pull,
  );
  return { parent, after: fork ?? (loop && { from: loop.id, port: BODY }) };
}

/** How a step is wired when it is added after a node, not dropped. */
function landingAfter(flow: FlowDocument, kinds: Kinds, node: FlowNode): Landing {
  const { parent } = node;
  const [free] = freeExits(flow, kinds, node);
  if (free) return { parent, after: free };
  const wire =
    outgoing(flow, node.id).find((edge) => isForward(flow, edge)) ??
    flow.edges.find((edge) => edge.to === node.id && isForward(flow, edge));
  return wire ? splitting(parent, wire) : { parent };
}

/** After the last step of a level, though before its Output. */
export function landingAtEnd(flow: FlowDocument, kinds: Kinds, parent: string | undefined): Landing {
  const last = least(nodesIn(flow, parent), (node) => -end(boxOf(node), flowAxis(parent)));
  if (last) return landingAfter(flow, kinds, last);
  return parent === undefined ? {} : { parent, after: { from: parent, port: BODY } };
}

/** The selection's own body if it is an empty loop, or else the nearest place after it that takes this node. */
export function landingBySelection(
  flow: FlowDocument,
  kinds: Kinds,
  added: FlowNode,
  selected?: FlowNode,
): Landing {
  const fits = (parent?: string) => !landingRefusal(flow, kinds, added, parent);
  if (selected && isLoop(selected) && !nodesIn(flow, selected.id).length && fits(selected.id)) {
    return landingAtEnd(flow, kinds, selected.id);
  }
  const anchor = selected && [selected, ...enclosingLoops(flow, selected)].find((node) => fits(node.parent));
  return anchor ? landingAfter(flow, kinds, anchor) : landingAtEnd(flow, kinds, undefined);
}
