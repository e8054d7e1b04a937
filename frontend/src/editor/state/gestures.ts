import { edgeKey } from "../document/edges";
import { type Landing, landingRefusal } from "../document/landing";
import {
  type FlowDocument,
  type FlowEdge,
  type FlowNode,
  findNode,
  getNode,
  type Point,
  withDescendants,
} from "../document/model";
import { renameNode } from "../document/names";
import { addNode, moveNode, removalRefusal, removeNode } from "../document/nodes";
import { connect, disconnect, disconnectRefusal, wireRefusal } from "../document/wires";
import { notify } from "../notify";
import type { Board } from "./editor";

function currentFlow({ store }: Board): FlowDocument {
  return store.state.getState().flow;
}

function refuses(reason: string | undefined): boolean {
  if (reason)
    notify({
      id: reason,
      color: "yellow",
      message: reason,
    });
  return reason !== undefined;
}

export function addStep(editor: Board, node: FlowNode, landing: Landing, corner?: Point): void {
  const { store, kinds } = editor;
  if (refuses(landingRefusal(currentFlow(editor), kinds, node, landing.parent))) return;
  store.edit((flow) => addNode(flow, kinds, node, landing, corner), { select: { node: node.id } });
  store.reveal(node.id);
}

export function moveStep(editor: Board, id: string, corner?: Point, landing?: Landing): void {
  const { store, kinds } = editor;
  const before = currentFlow(editor);
  if (refuses(landingRefusal(before, kinds, getNode(before, id), landing?.parent))) return;
  store.edit((flow) => moveNode(flow, kinds, id, corner, landing));
  if (landing) store.reveal(id);
}

export function removeStep({ store, kinds }: Board, node: FlowNode): void {
  const before = store.state.getState().flow;
  if (refuses(removalRefusal(before, node))) return;
  const gone = withDescendants(before, node).map(({ id }) => id);
  store.edit((flow) => removeNode(flow, kinds, node.id));
  store.changeUnfinished((entries) => entries.filter((entry) => !gone.includes(entry.node)));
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

export function drawWire(editor: Board, edge: FlowEdge): void {
  if (refuses(wireRefusal(currentFlow(editor), edge))) return;
  editor.store.edit((flow) => connect(flow, editor.kinds, edge));
}

export function removeWire(editor: Board, edge: FlowEdge): void {
  if (refuses(disconnectRefusal(currentFlow(editor), edge))) return;
  editor.store.edit((flow) => disconnect(flow, editor.kinds, edge));
}

export function removeSelection(editor: Board): void {
  const { flow, selection } = editor.store.state.getState();
  const node = findNode(flow, selection?.node);
  const edge = flow.edges.find((candidate) => edgeKey(candidate) === selection?.edge);
  if (node) removeStep(editor, node);
  if (edge) removeWire(editor, edge);
}

export function jumpTo({ store }: Board, node: string): void {
  store.select({ node });
  store.reveal(node);
}
