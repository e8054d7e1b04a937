import { downstream, edgeFrom, exitsOf, incoming, isEntry, isForward, outgoing, withoutEdges } from "./edges";
import {
  across,
  BODY_PADDING,
  boxOf,
  CARD,
  canvasBox,
  end,
  exitPoint,
  extent,
  flowAxis,
  GAP,
  middle,
  ORIGIN,
  pointOn,
  relativeTo,
  SIDE_GAP,
} from "./geometry";
import { type Landing, landingAt, landingOnWire, loopAt } from "./landing";
import { likelySettings } from "./likely";
import {
  asObject,
  type FlowDocument,
  type FlowNode,
  getNode,
  type KindRules,
  type Kinds,
  type Point,
  type Size,
  updateNode,
  withDescendants,
  withKey,
} from "./model";
import { freshName } from "./names";
import { setLoopSize, shift, smallestLoop } from "./room";
import { settle } from "./settle";
import { addWire } from "./wires";

/** Extra room for the label on a wire that leaves a branch. */
const LABEL_ROOM = 28;

export function newNode(flow: FlowDocument, kind: KindRules): FlowNode {
  return { id: freshName(flow, kind.title), kind: kind.name, config: asObject(kind.initial) };
}

function insideBody(parent: string | undefined, { x, y }: Point): Point {
  const inside =
    parent === undefined ? { x, y } : { x: Math.max(x, BODY_PADDING.left), y: Math.max(y, BODY_PADDING.top) };
  return { x: Math.round(inside.x), y: Math.round(inside.y) };
}

/** Where it was dropped, but clear of the step before it, and snapped into place behind that step if it nearly is there. */
function positionFor(
  flow: FlowDocument,
  kinds: Kinds,
  node: FlowNode,
  { parent, after }: Landing,
  dropped?: Point,
) {
  const wanted = dropped && relativeTo(flow, parent, dropped);
  if (!after) return wanted ?? ORIGIN;
  const axis = flowAxis(parent);
  const side = across(axis);
  const breadth = extent(boxOf(node), side);
  const start = exitPoint(flow, kinds, after);
  const source = getNode(flow, after.from);
  const exits = source.id === parent ? [after] : exitsOf(kinds, source);
  const nearest = source.id === parent ? BODY_PADDING.left : start[axis] + GAP[axis];
  if (exits.length > 1) {
    const fan = exits.findIndex((exit) => exit.port === after.port) - (exits.length - 1) / 2;
    const inFan = middle(boxOf(source), side) - breadth / 2 + fan * (breadth + SIDE_GAP);
    return pointOn(axis, Math.max(nearest + LABEL_ROOM, wanted?.[axis] ?? nearest), wanted?.[side] ?? inFan);
  }
  const inLine = start[side] - breadth / 2;
  const aside = wanted && Math.abs(wanted[side] - inLine) > breadth / 2 ? wanted[side] : inLine;
  const isFar = wanted && wanted[axis] - nearest > extent(CARD, axis);
  return pointOn(axis, isFar ? wanted[axis] : nearest, aside);
}

/** Places a node that is in the document already, and adds the wires that its landing names. */
function join(
  before: FlowDocument,
  kinds: Kinds,
  id: string,
  landing: Landing,
  dropped?: Point,
): FlowDocument {
  const { parent, after, before: next } = landing;
  const position = insideBody(parent, positionFor(before, kinds, getNode(before, id), landing, dropped));
  let flow = updateNode(before, id, (node) => ({ ...withKey(node, "parent", parent), position }));
  if (!after) return flow;
  flow = addWire(flow, edgeFrom(after, id));
  const [exit] = exitsOf(kinds, getNode(flow, id));
  if (next === undefined || !exit) return flow;
  flow = addWire(withoutEdges(flow, [edgeFrom(after, next)]), edgeFrom(exit, next));
  const axis = flowAxis(parent);
  const lacking = end(boxOf(getNode(flow, id)), axis) + GAP[axis] - boxOf(getNode(flow, next))[axis];
  return shift(flow, downstream(flow, next), axis, Math.max(0, lacking));
}

/** `dropped` is the node's corner on the canvas; without it the node goes beside the step before it. */
export function addNode(flow: FlowDocument, kinds: Kinds, node: FlowNode, landing: Landing, dropped?: Point) {
  const joined = settle(
    join({ ...flow, nodes: [...flow.nodes, node] }, kinds, node.id, landing, dropped),
    kinds,
  );
  return updateNode(joined, node.id, (added) => ({
    ...added,
    config: { ...added.config, ...likelySettings(joined, added) },
  }));
}

/** Takes away a node's wires in its level, and joins what came before it to what came after. */
function unwire(flow: FlowDocument, id: string): FlowDocument {
  const [arriving, leaving] = [incoming(flow, id), outgoing(flow, id)];
  const sources = arriving.filter((edge) => isForward(flow, edge) && edge.from !== id);
  const targets = leaving.filter((edge) => isForward(flow, edge) && edge.to !== id);
  const bridges = sources.flatMap((source) => targets.map((target) => edgeFrom(source, target.to)));
  return bridges.reduce(addWire, withoutEdges(flow, [...arriving, ...leaving]));
}

export function removalRefusal(flow: FlowDocument, node: FlowNode): string | undefined {
  const isOnlyStart =
    node.kind === "start" && !flow.nodes.some((other) => other !== node && other.kind === "start");
  return isOnlyStart ? "Every flow needs its Start." : undefined;
}

/** A loop takes its body with it. */
export function removeNode(flow: FlowDocument, kinds: Kinds, id: string): FlowDocument {
  const gone = new Set(withDescendants(flow, getNode(flow, id)).map((node) => node.id));
  const { nodes, edges } = unwire(flow, id);
  return settle(
    {
      ...flow,
      nodes: nodes.filter((node) => !gone.has(node.id)),
      edges: edges.filter((edge) => !gone.has(edge.from) && !gone.has(edge.to)),
    },
    kinds,
  );
}

/** How a node that is let go at `pointer` is wired anew; undefined when it stays in its level and keeps its wires. */
export function landingOfMove(
  flow: FlowDocument,
  kinds: Kinds,
  id: string,
  pointer: Point,
): Landing | undefined {
  const node = getNode(flow, id);
  const parent = loopAt(flow, pointer, node);
  const isLoose =
    node.kind !== "start" &&
    incoming(flow, id).every((edge) => isEntry(flow, edge)) &&
    !outgoing(flow, id).some((edge) => isForward(flow, edge));
  if (parent === node.parent && !isLoose) return undefined;
  const find = parent === node.parent ? landingOnWire : landingAt;
  return find(removeNode(flow, kinds, id), kinds, parent, pointer);
}

/** `corner` is the node's new corner on the canvas; without it the node goes beside the step before it. */
export function moveNode(flow: FlowDocument, kinds: Kinds, id: string, corner?: Point, landing?: Landing) {
  const landed = landing ?? { parent: getNode(flow, id).parent };
  return settle(join(landing ? unwire(flow, id) : flow, kinds, id, landed, corner), kinds);
}

export function nudgeNode(flow: FlowDocument, kinds: Kinds, id: string, by: Point): FlowDocument {
  const { x, y } = canvasBox(flow, getNode(flow, id));
  return moveNode(flow, kinds, id, { x: x + by.x, y: y + by.y });
}

export function resizeLoop(flow: FlowDocument, kinds: Kinds, id: string, size: Size): FlowDocument {
  const least = smallestLoop(flow, id);
  const width = Math.round(Math.max(size.width, least.width));
  const height = Math.round(Math.max(size.height, least.height));
  return settle(setLoopSize(flow, id, { width, height }), kinds);
}
