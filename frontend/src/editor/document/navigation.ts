import { entriesOf, incoming, isEntry, outgoing } from "./edges";
import { type Axis, across, canvasBox, flowAxis, LOOP_HEADER, middle } from "./geometry";
import {
  type FlowDocument,
  type FlowNode,
  findNode,
  getNode,
  isCollapsed,
  isHidden,
  isLoop,
  type Point,
} from "./model";
import { least } from "./placement";

export type Direction = { axis: Axis; sign: 1 | -1 };

/** How much more a sidestep counts than a step in the direction asked for. */
const SIDESTEP = 2;

/** An open loop is where its header is. */
function spotOf(flow: FlowDocument, node: FlowNode): Point {
  const box = canvasBox(flow, node);
  return {
    x: middle(box, "x"),
    y: isLoop(node) && !isCollapsed(node) ? box.y + LOOP_HEADER / 2 : middle(box, "y"),
  };
}

/** The step that an arrow key leads to: along a wire if one goes that way, or else the nearest. */
export function stepTowards(
  flow: FlowDocument,
  node: FlowNode,
  { axis, sign }: Direction,
): FlowNode | undefined {
  const [entry] = isCollapsed(node) ? [] : entriesOf(flow, node.id);
  if (axis === "x" && sign > 0 && entry) return getNode(flow, entry.to);
  const isFirst = incoming(flow, node.id).some((edge) => isEntry(flow, edge));
  if (axis === "x" && sign < 0 && isFirst) return findNode(flow, node.parent);

  const from = spotOf(flow, node);
  const offset = (other: FlowNode, along: Axis) => spotOf(flow, other)[along] - from[along];
  const ahead = flow.nodes.filter((other) => !isHidden(flow, other) && offset(other, axis) * sign > 1);
  const wires = [...incoming(flow, node.id), ...outgoing(flow, node.id)];
  const isWired = (other: FlowNode) =>
    wires.some((edge) => edge.from === other.id || edge.to === other.id) &&
    other.parent === node.parent &&
    axis === flowAxis(node.parent);
  const wired = ahead.filter(isWired);
  return least(
    wired.length ? wired : ahead,
    (other) => offset(other, axis) * sign + SIDESTEP * Math.abs(offset(other, across(axis))),
  );
}
