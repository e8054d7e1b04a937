import { withKey } from "../../api/json";
import { downstream, edgeFrom, exitsOf, withoutEdges } from "./edges";
import {
  across,
  BODY_PADDING,
  boxAround,
  boxOf,
  CARD,
  end,
  exitPoint,
  extent,
  flowAxis,
  GAP,
  middle,
  minus,
  ORIGIN,
  plus,
  pointOn,
  relativeTo,
  SIDE_GAP,
} from "./geometry";
import { headsOf, tailsOf } from "./groups";
import { openAround } from "./loops";
import {
  type FlowDocument,
  type FlowNode,
  findNode,
  getNode,
  isCollapsed,
  type Kinds,
  type Point,
} from "./model";
import type { Placement } from "./placement";
import { shift } from "./spacing";
import { addWire } from "./wires";

/** Extra room for the label on a wire that leaves a branch. */
const LABEL_ROOM = 28;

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
  { parent, after }: Placement,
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

/**
 * Places a group that is in the document already, keeping its shape, and adds the wires that its placement names.
 * `dropped` is the corner of its first head on the canvas; without it the group goes beside the step before it.
 */
export function join(
  before: FlowDocument,
  kinds: Kinds,
  ids: string[],
  placement: Placement,
  dropped?: Point,
): FlowDocument {
  const { parent, after, before: next } = placement;
  const [members, heads, tails] = [new Set(ids), headsOf(before, ids), tailsOf(before, kinds, ids)];
  if (!heads[0]) return before;
  const loop = findNode(before, parent);
  const corner = loop && isCollapsed(loop) ? undefined : dropped;
  const by = minus(
    insideBody(parent, positionFor(before, kinds, heads[0], placement, corner)),
    boxOf(heads[0]),
  );
  const moved = (node: FlowNode) => ({ ...withKey(node, "parent", parent), position: plus(boxOf(node), by) });
  let flow = { ...before, nodes: before.nodes.map((node) => (members.has(node.id) ? moved(node) : node)) };
  if (after) flow = heads.map((head) => edgeFrom(after, head.id)).reduce(addWire, flow);
  if (after && next !== undefined && tails.length) {
    flow = tails
      .map((tail) => edgeFrom(tail, next))
      .reduce(addWire, withoutEdges(flow, [edgeFrom(after, next)]));
    const axis = flowAxis(parent);
    const bounds = boxAround(ids.map((id) => boxOf(getNode(flow, id))));
    const lacking = end(bounds, axis) + GAP[axis] - boxOf(getNode(flow, next))[axis];
    flow = shift(flow, downstream(flow, next), axis, Math.max(0, lacking));
  }
  return openAround(flow, kinds, heads[0].id);
}
