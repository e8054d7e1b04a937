// Each gesture refuses with a reason, or makes one edit.
import { edgeKey } from "../document/edges";
import { outermost } from "../document/groups";
import { columnsRead, keepingPositions } from "../document/keyRenaming";
import { openAround, setCollapsed } from "../document/loops";
import {
  type FlowDocument,
  type FlowEdge,
  type FlowNode,
  findNode,
  getNode,
  idsOf,
  isCollapsed,
  isHidden,
  type Kinds,
  type Point,
} from "../document/model";
import { moveNodes, moveRefusal } from "../document/moving";
import { numbered, takenNames } from "../document/names";
import { addNode, removalRefusal, removeNode } from "../document/nodes";
import { removeNotes } from "../document/notes";
import { type Placement, placementRefusal } from "../document/placement";
import { connect, disconnect, disconnectRefusal, wireRefusal } from "../document/wires";
import { notify } from "../notify";
import type { Diagram } from "./editor";
import { selectedIds } from "./store";

export function currentFlow({ store }: Diagram): FlowDocument {
  return store.state.getState().flow;
}

export function refuses(reason: string | undefined): boolean {
  if (reason) notify({ id: reason, color: "yellow", message: reason });
  return reason !== undefined;
}

/** For an edit that may change the order of a loop's steps. */
function reordering(kinds: Kinds, edit: (flow: FlowDocument) => FlowDocument) {
  return (flow: FlowDocument) => keepingPositions(flow, kinds, edit);
}

/** In the rows that a loop collects, a step's id takes the place of a column of that name. */
function clearOfColumns({ store, kinds }: Diagram, node: FlowNode, parent?: string): FlowNode {
  const { flow, attachments } = store.state.getState();
  const loop = findNode(flow, parent);
  if (loop?.config?.collect !== "row") return node;
  const columns = [...attachments.flatMap((file) => file.columns), ...columnsRead(flow, kinds, [loop])];
  if (!columns.includes(node.id)) return node;
  const id = numbered(`${node.id}_step`, new Set([...takenNames(flow), ...columns]));
  return { ...node, id };
}

export function addStep(diagram: Diagram, added: FlowNode, placement: Placement, corner?: Point): void {
  const { store, kinds } = diagram;
  const node = clearOfColumns(diagram, added, placement.parent);
  if (refuses(placementRefusal(currentFlow(diagram), kinds, node, placement.parent))) return;
  store.edit(
    reordering(kinds, (flow) => addNode(flow, kinds, node, placement, corner)),
    { select: { node: node.id, isNew: true } },
  );
  store.reveal(node.id);
}

/** Steps and notes, by a distance or to a placement or both. */
export function move(diagram: Diagram, ids: string[], by?: Point, placement?: Placement): void {
  const { store, kinds } = diagram;
  if (refuses(moveRefusal(currentFlow(diagram), kinds, ids, placement?.parent))) return;
  const moved = (flow: FlowDocument) => moveNodes(flow, kinds, ids, by, placement);
  store.edit(placement ? reordering(kinds, moved) : moved);
  if (placement) store.reveal(ids[0]);
}

/** Steps and notes. Start stays, and says so when it is all that was to go. */
export function remove(diagram: Diagram, ids: string[]): void {
  const { store, kinds } = diagram;
  const before = currentFlow(diagram);
  const nodes = outermost(before, ids);
  if (ids.length === 1 && nodes[0] && refuses(removalRefusal(before, nodes[0]))) return;
  const removable = idsOf(nodes.filter((node) => !removalRefusal(before, node)));
  store.edit(reordering(kinds, (flow) => removeNotes(removeNode(flow, kinds, ...removable), ids)));
  store.select(undefined);
}

export function drawWire(diagram: Diagram, edge: FlowEdge): void {
  if (refuses(wireRefusal(currentFlow(diagram), edge))) return;
  diagram.store.edit(reordering(diagram.kinds, (flow) => connect(flow, diagram.kinds, edge)));
}

export function removeWire(diagram: Diagram, edge: FlowEdge): void {
  if (refuses(disconnectRefusal(currentFlow(diagram), edge))) return;
  diagram.store.edit(reordering(diagram.kinds, (flow) => disconnect(flow, diagram.kinds, edge)));
}

export function selectedWire({ store }: Diagram): FlowEdge | undefined {
  const { flow, selection } = store.state.getState();
  return selection?.edge ? flow.edges.find((edge) => edgeKey(edge) === selection.edge) : undefined;
}

export function removeSelection(diagram: Diagram): void {
  const wire = selectedWire(diagram);
  if (wire) removeWire(diagram, wire);
  else remove(diagram, selectedIds(diagram.store.state.getState()));
}

/** Someone who may only look can do this too: their diagram is never saved. */
export function toggleCollapsed(diagram: Diagram, id: string): void {
  const { store, kinds } = diagram;
  const collapsing = !isCollapsed(getNode(currentFlow(diagram), id));
  store.edit((flow) => setCollapsed(flow, kinds, id, collapsing));
  const state = store.state.getState();
  const isGone = (node: FlowNode) => isHidden(state.flow, node);
  if (outermost(state.flow, selectedIds(state)).some(isGone)) store.select({ node: id });
  if (!collapsing) store.reveal(id);
}

export function jumpTo({ store, kinds }: Diagram, node: string): void {
  store.edit((flow) => openAround(flow, kinds, node));
  store.select({ node });
  store.reveal(node);
}
