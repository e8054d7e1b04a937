// Each gesture refuses with a reason, or makes one edit.
import { edgeKey } from "../document/edges";
import { outermost } from "../document/groups";
import { type Landing, landingRefusal } from "../document/landing";
import { openAround, setCollapsed } from "../document/loops";
import {
  type FlowDocument,
  type FlowEdge,
  type FlowNode,
  getNode,
  idsOf,
  isCollapsed,
  isHidden,
  nodesIn,
  type Point,
} from "../document/model";
import { moveNodes, moveRefusal } from "../document/moving";
import { renameNode } from "../document/names";
import { addNode, newNode, removalRefusal, removeNode } from "../document/nodes";
import { removeNotes } from "../document/notes";
import { connect, disconnect, disconnectRefusal, wireRefusal } from "../document/wires";
import { unwrap, wrap, wrapRefusal } from "../document/wrapping";
import { notify } from "../notify";
import type { Board } from "./editor";
import { selectedIds, selectionOf } from "./selection";

export function currentFlow({ store }: Board): FlowDocument {
  return store.state.getState().flow;
}

export function refuses(reason: string | undefined): boolean {
  if (reason) notify({ id: reason, color: "yellow", message: reason });
  return reason !== undefined;
}

export function addStep(board: Board, node: FlowNode, landing: Landing, corner?: Point): void {
  const { store, kinds } = board;
  if (refuses(landingRefusal(currentFlow(board), kinds, node, landing.parent))) return;
  store.edit((flow) => addNode(flow, kinds, node, landing, corner), { select: { node: node.id } });
  store.reveal(node.id);
}

/** Steps and notes, by a distance or to a landing or both. */
export function move(board: Board, ids: string[], by?: Point, landing?: Landing): void {
  const { store, kinds } = board;
  if (refuses(moveRefusal(currentFlow(board), kinds, ids, landing?.parent))) return;
  store.edit((flow) => moveNodes(flow, kinds, ids, by, landing));
  if (landing) store.reveal(ids[0]);
}

function forgetRemoved(board: Board): void {
  const left = new Set(idsOf(currentFlow(board).nodes));
  board.store.changeUnfinished((entries) => entries.filter((entry) => left.has(entry.node)));
}

/** Steps and notes. Start stays, and says so when it is all that was to go. */
export function remove(board: Board, ids: string[]): void {
  const { store, kinds } = board;
  const before = currentFlow(board);
  const nodes = outermost(before, ids);
  if (ids.length === 1 && nodes[0] && refuses(removalRefusal(before, nodes[0]))) return;
  const removable = idsOf(nodes.filter((node) => !removalRefusal(before, node)));
  store.edit((flow) => removeNotes(removeNode(flow, kinds, ...removable), ids));
  forgetRemoved(board);
  store.select(undefined);
}

export function renameStep({ store }: Board, from: string, to: string): void {
  const { node, formerly = from } = store.state.getState().selection ?? {};
  const select = node === from ? { node: to, formerly } : undefined;
  store.edit((flow) => renameNode(flow, from, to), { select });
  store.changeUnfinished((entries) =>
    entries.map((entry) => (entry.node === from ? { ...entry, node: to } : entry)),
  );
}

export function drawWire(board: Board, edge: FlowEdge): void {
  if (refuses(wireRefusal(currentFlow(board), edge))) return;
  board.store.edit((flow) => connect(flow, board.kinds, edge));
}

export function removeWire(board: Board, edge: FlowEdge): void {
  if (refuses(disconnectRefusal(currentFlow(board), edge))) return;
  board.store.edit((flow) => disconnect(flow, board.kinds, edge));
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

export function wrapSteps(board: Board, ids: string[]): void {
  const { store, kinds } = board;
  const kind = kinds.get("loop");
  if (!kind || refuses(wrapRefusal(currentFlow(board), kinds, ids))) return;
  const loop = newNode(currentFlow(board), kind);
  store.edit((flow) => wrap(flow, kinds, ids, loop), { select: { node: loop.id } });
  store.reveal(loop.id);
}

export function unwrapLoop(board: Board, id: string): void {
  const { store, kinds } = board;
  const body = idsOf(nodesIn(currentFlow(board), id));
  store.edit((flow) => unwrap(flow, kinds, id));
  forgetRemoved(board);
  store.select(selectionOf(currentFlow(board), body));
  store.reveal(body[0]);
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
