import { sameJson, withKey } from "../../api/json";
import { downstream, drawnExits } from "./edges";
import {
  type Axis,
  across,
  BODY_PADDING,
  type Box,
  boxOf,
  CARD,
  EMPTY_LOOP,
  end,
  extent,
  flowAxis,
  GAP,
  middle,
  openSize,
  overlaps,
  SIDE_GAP,
} from "./geometry";
import {
  type FlowDocument,
  type FlowNode,
  getNode,
  isCollapsed,
  isLoop,
  type Kinds,
  nodesIn,
  type Size,
  updateNode,
} from "./model";
import { uncoverNotes } from "./notes";

/** Nodes may stand this close; any closer and they are pushed a full gap apart. */
const CLEARANCE = 12;
const SMALLEST_LOOP: Size = { width: 384, height: 200 };
/** What an outermost loop's header needs, which is more than a body of one step. */
const HEADER_WIDTH = 600;
/** The length of card that one labelled exit needs, in a body and at the top level. */
const EXIT_PITCH: Record<Axis, number> = { x: 22, y: 62 };

export function shift(flow: FlowDocument, ids: ReadonlySet<string>, axis: Axis, by: number): FlowDocument {
  if (by === 0) return flow;
  const moved = (node: FlowNode) => {
    const { x, y } = boxOf(node);
    return { ...node, position: { x, y, [axis]: boxOf(node)[axis] + by } };
  };
  return { ...flow, nodes: flow.nodes.map((node) => (ids.has(node.id) ? moved(node) : node)) };
}

/** Moves the steps that come after this one, in the direction that its level flows. */
export function shiftFollowers(flow: FlowDocument, id: string, by: number): FlowDocument {
  const followers = downstream(flow, id);
  followers.delete(id);
  return shift(flow, followers, flowAxis(getNode(flow, id).parent), by);
}

export function smallestLoop(flow: FlowDocument, id: string): Size {
  const boxes = nodesIn(flow, id).map(boxOf);
  return {
    width: Math.max(SMALLEST_LOOP.width, ...boxes.map((box) => end(box, "x") + BODY_PADDING.right)),
    height: Math.max(SMALLEST_LOOP.height, ...boxes.map((box) => end(box, "y") + BODY_PADDING.bottom)),
  };
}

/** The size that a loop takes when it is fitted to its body. */
export function snugSize(flow: FlowDocument, id: string): Size {
  const size = nodesIn(flow, id).length ? smallestLoop(flow, id) : EMPTY_LOOP;
  return getNode(flow, id).parent === undefined
    ? { ...size, width: Math.max(size.width, HEADER_WIDTH) }
    : size;
}

/** Lengthens, about their middles, the cards that have more exits than a plain card can show. */
export function sizeCards(flow: FlowDocument, kinds: Kinds): FlowDocument {
  const sized = (node: FlowNode) => {
    const axis = flowAxis(node.parent);
    const needed = (drawnExits(flow, kinds, node).length + 1) * EXIT_PITCH[axis];
    const long = axis === "x" ? { ...CARD, height: needed } : { ...CARD, width: needed };
    const size = needed > extent(CARD, across(axis)) ? long : undefined;
    if (sameJson(size, node.size)) return node;
    const [box, { width, height }] = [boxOf(node), size ?? CARD];
    const position = { x: middle(box, "x") - width / 2, y: middle(box, "y") - height / 2 };
    return { ...withKey(node, "size", size), position };
  };
  return { ...flow, nodes: flow.nodes.map((node) => (isLoop(node) ? node : sized(node))) };
}

/** Nodes only ever move right or down, past one that has its final place, so this ends. */
function separate(before: FlowDocument, parent: string | undefined): FlowDocument {
  let flow = before;
  const axis = flowAxis(parent);
  const waiting = nodesIn(flow, parent).sort((a, b) => boxOf(a)[axis] - boxOf(b)[axis]);
  const placed = new Map<string, Box>();
  for (const { id } of waiting) {
    for (;;) {
      const box = boxOf(getNode(flow, id));
      const blocker = [...placed].find(([, other]) => overlaps(box, other, CLEARANCE));
      if (!blocker) {
        placed.set(id, box);
        break;
      }
      const [blockerId, other] = blocker;
      const onward = end(other, axis) + GAP[axis] - box[axis];
      const aside = end(other, across(axis)) + SIDE_GAP - box[across(axis)];
      const followers = new Set([...downstream(flow, id)].filter((follower) => !placed.has(follower)));
      flow =
        onward <= aside || downstream(flow, blockerId).has(id)
          ? shift(flow, followers, axis, onward)
          : shift(flow, followers, across(axis), aside);
    }
  }
  return flow;
}

function keepInside(before: FlowDocument, id: string): FlowDocument {
  const body = nodesIn(before, id);
  const ids = new Set(body.map((node) => node.id));
  const lacking = (axis: Axis, padding: number) =>
    Math.max(0, ...body.map((node) => padding - boxOf(node)[axis]));
  return shift(
    shift(before, ids, "x", lacking("x", BODY_PADDING.left)),
    ids,
    "y",
    lacking("y", BODY_PADDING.top),
  );
}

/** The steps after a loop keep their distance from it, and those in line with it stay in line. */
export function setLoopSize(before: FlowDocument, id: string, size: Size): FlowDocument {
  const loop = getNode(before, id);
  if (sameJson(loop.size, size)) return before;
  if (isCollapsed(loop)) return updateNode(before, id, (node) => ({ ...node, size }));
  const [box, axis] = [boxOf(loop), flowAxis(loop.parent)];
  const side = across(axis);
  const others = nodesIn(before, loop.parent).filter((node) => node !== loop);
  const inLine = others.filter((node) => Math.abs(middle(boxOf(node), side) - middle(box, side)) <= 1);
  let flow = updateNode(before, id, (node) => ({ ...node, size }));
  flow = shiftFollowers(flow, id, extent(size, axis) - extent(box, axis));
  return shift(
    flow,
    new Set(inLine.map((node) => node.id)),
    side,
    (extent(size, side) - extent(box, side)) / 2,
  );
}

function fitLevel(before: FlowDocument, parent: string | undefined): FlowDocument {
  let flow = before;
  for (const { id } of nodesIn(flow, parent).filter(isLoop)) {
    flow = keepInside(fitLevel(flow, id), id);
    const [box, least] = [openSize(getNode(flow, id)), smallestLoop(flow, id)];
    const size = { width: Math.max(box.width, least.width), height: Math.max(box.height, least.height) };
    flow = setLoopSize(flow, id, size);
  }
  return separate(flow, parent);
}

/** Grows every loop around its body, and moves nodes apart until none covers another. */
export function spaceOut(flow: FlowDocument, kinds: Kinds): FlowDocument {
  return uncoverNotes(fitLevel(sizeCards(flow, kinds), undefined));
}
