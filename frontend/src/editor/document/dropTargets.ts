import { BODY, backEdgesOf, type Exit, exitsOf, freeExits, isEntry, isForward } from "./edges";
import {
  across,
  BACK_LANE,
  boxOf,
  canvasBox,
  contains,
  distance,
  end,
  entryPoint,
  exitPoint,
  flowAxis,
  GAP,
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
  isCollapsed,
  isHidden,
  isLoop,
  type Kinds,
  nodesIn,
  type Point,
  withDescendants,
} from "./model";
import { least, type Placement, placementAtEnd, placementOn } from "./placement";

/** How near a wire a drop counts as on it. */
const WIRE_REACH = 22;

function distanceToLine(point: Point, a: Point, b: Point): number {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const share = Math.min(
    1,
    Math.max(0, ((point.x - a.x) * dx + (point.y - a.y) * dy) / (dx * dx + dy * dy || 1)),
  );
  return distance(point, { x: a.x + share * dx, y: a.y + share * dy });
}

/** The deepest loop under a point of the canvas, apart from the nodes being moved and what they hold. */
export function loopAt(flow: FlowDocument, point: Point, moving: FlowNode[] = []): string | undefined {
  const carried = moving.flatMap((node) => withDescendants(flow, node));
  const loops = flow.nodes.filter(
    (node) =>
      isLoop(node) &&
      !carried.includes(node) &&
      !isHidden(flow, node) &&
      contains(canvasBox(flow, node), point),
  );
  return least(loops, (loop) => -enclosingLoops(flow, loop).length)?.id;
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

/** Splits the wire of the level `parent` that is under a point of the canvas, if one is, and is not being moved. */
export function placementOnWire(
  flow: FlowDocument,
  kinds: Kinds,
  parent: string | undefined,
  at: Point,
  moving: string[] = [],
): Placement | undefined {
  const point = relativeTo(flow, parent, at);
  const offWire = (edge: FlowEdge) => distanceToWire(flow, kinds, point, edge);
  const nearest = least(
    wiresIn(flow, parent).filter(({ from, to }) => !moving.includes(from) && !moving.includes(to)),
    offWire,
  );
  return nearest && offWire(nearest) <= WIRE_REACH ? placementOn(flow, nearest) : undefined;
}

/** After the body step whose back-edge begins under a point of the canvas, if one does. */
export function placementOnWayBack(
  flow: FlowDocument,
  kinds: Kinds,
  parent: string,
  at: Point,
  moving: string[] = [],
): Placement | undefined {
  const point = relativeTo(flow, parent, at);
  const edge = backEdgesOf(flow, parent).find((back) => {
    const start = exitPoint(flow, kinds, back);
    return (
      !moving.includes(back.from) &&
      distanceToLine(point, start, { ...start, x: start.x + GAP.x }) <= WIRE_REACH
    );
  });
  return edge && placementOn(flow, edge);
}

/** How a step dropped at a point of the canvas is wired, in the level `parent`. */
export function placementAt(
  flow: FlowDocument,
  kinds: Kinds,
  parent: string | undefined,
  at: Point,
): Placement {
  const loop = findNode(flow, parent);
  if (loop && isCollapsed(loop)) return placementAtEnd(flow, kinds, parent);
  const onWire = placementOnWire(flow, kinds, parent, at);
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

  if (loop && Math.abs(boxOf(loop).height - BACK_LANE - point.y) <= WIRE_REACH) {
    const last = least(backEdgesOf(flow, loop.id), pull);
    if (last) return placementOn(flow, last);
  }

  const straddling = wiresIn(flow, parent).filter(
    (edge) => startOf(edge)[axis] < point[axis] && point[axis] < boxOf(getNode(flow, edge.to))[axis],
  );
  const between = least(straddling, (edge) => distanceToWire(flow, kinds, point, edge));
  if (between) return placementOn(flow, between);

  const fork = least(
    passed.flatMap((node) => exitsOf(kinds, node)),
    pull,
  );
  return { parent, after: fork ?? (loop && { from: loop.id, port: BODY }) };
}
