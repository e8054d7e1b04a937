import { BODY, drawnExits, type Exit, entriesOf } from "./edges";
import {
  type FlowDocument,
  type FlowNode,
  findNode,
  getNode,
  isCollapsed,
  isLoop,
  type Kinds,
  type Point,
  type Size,
} from "./model";

export type Box = Point & Size;
export type Axis = "x" | "y";

export const CARD: Size = { width: 188, height: 68 };
export const EMPTY_LOOP: Size = { width: 600, height: 250 };
const COLLAPSED_LOOP: Size = { width: 340, height: CARD.height };
export const LOOP_HEADER = 46;
/** Around a body's steps: the header above, the item pill on the left, the back-edges right and below. */
export const BODY_PADDING = { top: LOOP_HEADER + 30, left: 112, right: 104, bottom: 76 };
export const BODY_CORNER: Point = { x: BODY_PADDING.left, y: BODY_PADDING.top };
/** How far above a loop's lower border its back-edges run. */
export const BACK_LANE = 34;
export const PILL = { left: 16, width: 56, height: 22 };
/** Between one step and the next: room for an arrow and a port's label. */
export const GAP: Record<Axis, number> = { x: 60, y: 60 };
export const SIDE_GAP = 28;

export const ORIGIN: Point = { x: 0, y: 0 };

/** The top level flows down, and bodies to the right. */
export function flowAxis(parent: string | undefined): Axis {
  return parent === undefined ? "y" : "x";
}

export function across(axis: Axis): Axis {
  return axis === "x" ? "y" : "x";
}

export function extent(size: Size, axis: Axis): number {
  return axis === "x" ? size.width : size.height;
}

export function end(box: Box, axis: Axis): number {
  return box[axis] + extent(box, axis);
}

export function middle(box: Box, axis: Axis): number {
  return box[axis] + extent(box, axis) / 2;
}

export function pointOn(axis: Axis, along: number, aside: number): Point {
  return axis === "x" ? { x: along, y: aside } : { x: aside, y: along };
}

export function contains(box: Box, point: Point): boolean {
  return point.x >= box.x && point.x <= end(box, "x") && point.y >= box.y && point.y <= end(box, "y");
}

/** Relative to the node's loop, as the document stores it. */
export function boxOf(node: FlowNode): Box {
  return { ...(node.position ?? ORIGIN), ...(isCollapsed(node) ? COLLAPSED_LOOP : openSize(node)) };
}

/** A collapsed loop keeps this size, and its body's places, for when it is opened again. */
export function openSize(node: FlowNode): Size {
  return node.size ?? (isLoop(node) ? EMPTY_LOOP : CARD);
}

/** The least box around these, of which there is at least one. */
export function boxAround(boxes: Box[]): Box {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const width = Math.max(...boxes.map((box) => end(box, "x"))) - x;
  return { x, y, width, height: Math.max(...boxes.map((box) => end(box, "y"))) - y };
}

export function overlaps(a: Box, b: Box, clearance = 0): boolean {
  return (["x", "y"] as const).every(
    (axis) => a[axis] < end(b, axis) + clearance && b[axis] < end(a, axis) + clearance,
  );
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function plus(point: Point, by: Point): Point {
  return { x: point.x + by.x, y: point.y + by.y };
}

export function minus(point: Point, by: Point): Point {
  return { x: point.x - by.x, y: point.y - by.y };
}

/** Where on the canvas a level's positions are measured from. */
export function originOf(flow: FlowDocument, parent: string | undefined): Point {
  const loop = findNode(flow, parent);
  return loop ? canvasBox(flow, loop) : ORIGIN;
}

export function canvasBox(flow: FlowDocument, node: FlowNode): Box {
  const [box, origin] = [boxOf(node), originOf(flow, node.parent)];
  return { ...box, x: origin.x + box.x, y: origin.y + box.y };
}

/** A point of the canvas, measured from a loop's corner. */
export function relativeTo(flow: FlowDocument, parent: string | undefined, point: Point): Point {
  return minus(point, originOf(flow, parent));
}

/** The item pill sits level with the steps that it leads to. */
export function pillMiddle(flow: FlowDocument, loop: FlowNode): number {
  const heights = entriesOf(flow, loop.id).map((edge) => middle(boxOf(getNode(flow, edge.to)), "y"));
  if (!heights.length) return (LOOP_HEADER + openSize(loop).height - BACK_LANE) / 2;
  return (Math.min(...heights) + Math.max(...heights)) / 2;
}

/** Where along a node's side one of its exits sits, from 0 to 1. */
export function exitShare(index: number, count: number): number {
  return (index + 1) / (count + 1);
}

/** Where a wire starts, measured in the level that it runs through. */
export function exitPoint(flow: FlowDocument, kinds: Kinds, exit: Exit): Point {
  const node = getNode(flow, exit.from);
  if (isLoop(node) && exit.port === BODY) return { x: PILL.left + PILL.width, y: pillMiddle(flow, node) };
  const exits = drawnExits(flow, kinds, node);
  const index = exits.findIndex(({ port }) => port === exit.port);
  const [box, axis] = [boxOf(node), flowAxis(node.parent)];
  return pointOn(
    axis,
    end(box, axis),
    box[across(axis)] + extent(box, across(axis)) * exitShare(index, exits.length),
  );
}

export function entryPoint(node: FlowNode): Point {
  const [box, axis] = [boxOf(node), flowAxis(node.parent)];
  return pointOn(axis, box[axis], middle(box, across(axis)));
}
