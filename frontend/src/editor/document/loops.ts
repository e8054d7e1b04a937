// A loop's box: resizing, fitting and collapsing.

import { withKey } from "../../api/json";
import { type Axis, across, BODY_CORNER, boxAround, boxOf, extent, flowAxis } from "./geometry";
import {
  enclosingLoops,
  type FlowDocument,
  getNode,
  idsOf,
  isCollapsed,
  type Kinds,
  nodesIn,
  type Size,
  updateNode,
} from "./model";
import { setLoopSize, shift, shiftFollowers, smallestLoop, snugSize, spaceOut } from "./spacing";

export function resizeLoop(flow: FlowDocument, kinds: Kinds, id: string, size: Size): FlowDocument {
  const least = smallestLoop(flow, id);
  const width = Math.round(Math.max(size.width, least.width));
  const height = Math.round(Math.max(size.height, least.height));
  return spaceOut(setLoopSize(flow, id, { width, height }), kinds);
}

/** Takes the spare room out of a loop, on all four sides. */
export function fitLoop(flow: FlowDocument, kinds: Kinds, id: string): FlowDocument {
  const body = nodesIn(flow, id);
  const pull = (current: FlowDocument, axis: Axis) =>
    shift(current, new Set(idsOf(body)), axis, BODY_CORNER[axis] - boxAround(body.map(boxOf))[axis]);
  const pulled = body.length ? pull(pull(flow, "x"), "y") : flow;
  return spaceOut(setLoopSize(pulled, id, snugSize(pulled, id)), kinds);
}

/** For when a node has become smaller. */
export function fitLoopsAround(flow: FlowDocument, kinds: Kinds, id: string): FlowDocument {
  const loops = enclosingLoops(flow, getNode(flow, id));
  return loops.reduce((current, loop) => fitLoop(current, kinds, loop.id), spaceOut(flow, kinds));
}

/** The loop stays in line with its neighbours, and the steps after it keep their distance. */
export function setCollapsed(
  before: FlowDocument,
  kinds: Kinds,
  id: string,
  collapsed: boolean,
): FlowDocument {
  const loop = getNode(before, id);
  if (isCollapsed(loop) === collapsed) return before;
  const changed = withKey(loop, "collapsed", collapsed || undefined);
  const axis = flowAxis(loop.parent);
  const growth = (along: Axis) => extent(boxOf(changed), along) - extent(boxOf(loop), along);
  const flow = shift(
    updateNode(before, id, () => changed),
    new Set([id]),
    across(axis),
    -growth(across(axis)) / 2,
  );
  return fitLoopsAround(shiftFollowers(flow, id, growth(axis)), kinds, id);
}

/** Opens the collapsed loops that hide a node. */
export function openAround(flow: FlowDocument, kinds: Kinds, id: string): FlowDocument {
  const loops = enclosingLoops(flow, getNode(flow, id));
  return loops.reduce((current, loop) => setCollapsed(current, kinds, loop.id, false), flow);
}
