// Each gesture refuses with a reason, or makes one edit.
import { edgeKey } from "../document/edges";
import { outermost } from "../document/groups";
import { keepingPositions } from "../document/keyRenaming";
import { openAround, setCollapsed } from "../document/loops";
import {
  type FlowDocument,
  type FlowEdge,
  type FlowNode,
  getNode,
  idsOf,
  isCollapsed,
  isHidden,
  type Point,
} from "../document/model";
import { moveNodes, moveRefusal } from "../document/moving";
import { addNode, removalRefusal, removeNode } from "../document/nodes";
import { removeNotes } from "../document/notes";
import { type Landing, landingRefusal } from "../document/placement";
import { connect, disconnect, disconnectRefusal, wireRefusal } from "../document/wires";
import { notify } from "../notify";
import type { Board } from "./editor";
import { selectedIds } from "./store";

export function currentFlow({ store }: Board): FlowDocument {
  return store.state.getState().flow;
}

export function refuses(reason: string | undefined): boolean {
  if (reason) notify({ id: reason, color: "yellow", message: reason });
  return reason !== undefined;
}

/** For an edit that may change the order of a loop's steps. */
function reordering(edit: (flow: FlowDocument) => FlowDocument) {
  return (flow: FlowDocument) => keepingPositions(flow, edit);
}

export function addStep(board: Board, node: FlowNode, landing: Landing, corner?: Point): void {
  const { store, kinds } = board;
  if (refuses(landingRefusal(currentFlow(board), kinds, node, landing.parent))) return;
  store.edit(
    reordering((flow) => addNode(flow, kinds, node, landing, corner)),
    { select: { node: node.id } },
  );
  store.reveal(node.id);
}

/** Steps and notes, by a distance or to a landing or both. */
export function move(board: Board, ids: string[], by?: Point, landing?: Landing): void {
  const { store, kinds } = board;
  if (refuses(moveRefusal(currentFlow(board), kinds, ids, landing?.parent))) return;
  const moved = (flow: FlowDocument) => moveNodes(flow, kinds, ids, by, landing);
  store.edit(landing ? reordering(moved) : moved);
  if (landing) store.reveal(ids[0]);
}

/** Steps and notes. Start stays, and says so when it is all that was to go. */
export function remove(board: Board, ids: string[]): void {
  const { store, kinds } = board;
  const before = currentFlow(board);
  const nodes = outermost(before, ids);
  if (ids.length === 1 && nodes[0] && refuses(removalRefusal(before, nodes[0]))) return;
  const removable = idsOf(nodes.filter((node) => !removalRefusal(before, node)));
  store.edit(reordering((flow) => removeNotes(removeNode(flow, kinds, ...removable), ids)));
  store.select(undefined);
}

export function drawWire(board: Board, edge: FlowEdge): void {
  if (refuses(wireRefusal(currentFlow(board), edge))) return;
  board.store.edit(reordering((flow) => connect(flow, board.kinds, edge)));
}

export function removeWire(board: Board, edge: FlowEdge): void {
  if (refuses(disconnectRefusal(currentFlow(board), edge))) return;
  board.store.edit(reordering((flow) => disconnect(flow, board.kinds, edge)));
}

export function selectedWire({ store }: Board): FlowEdge | undefined {
  const { flow, selection } = store.state.getState();
  return selection?.edge ? flow.edges.find((edge) => edgeKey(edge) === selection.edge) : undefined;
}

export function removeSelection(board: Board): void {
  const wire = selectedWire(board);
  if (wire) removeWire(board, wire);
  else remove(board, selectedIds(board.store.state.getState()));
}

/** Someone who may only look can do this too: their board is never saved. */
export function toggleCollapsed(board: Board, id: string): void {
  const { store, kinds } = board;
  const collapsing = !isCollapsed(getNode(currentFlow(board), id));
  store.edit((flow) => setCollapsed(flow, kinds, id, collapsing));
  const state = store.state.getState();
  const isGone = (node: FlowNode) => isHidden(state.flow, node);
  if (outermost(state.flow, selectedIds(state)).some(isGone)) store.select({ node: id });
  if (!collapsing) store.reveal(id);
}

export function jumpTo({ store, kinds }: Board, node: string): void {
  store.edit((flow) => openAround(flow, kinds, node));
  store.select({ node });
  store.reveal(node);
}
