// A clip is part of a flow, as a flow document of its own: what is copied, pasted and duplicated.

import { withKey } from "../../api/json";
import { canvasBox } from "./geometry";
import { outermost } from "./groups";
import { type FlowDocument, type FlowNode, idsOf, withDescendants } from "./model";
import { notesAmong } from "./notes";

/** The chosen steps and notes, with the loops' bodies and all wires among them. A flow has only one Start. */
export function clipOf(flow: FlowDocument, ids: string[]): FlowDocument {
  const roots = new Set(outermost(flow, ids).filter((node) => node.kind !== "start"));
  const taken = new Set(idsOf([...roots].flatMap((node) => withDescendants(flow, node))));
  const freed = (node: FlowNode) => {
    const { x, y } = canvasBox(flow, node);
    return { ...withKey(node, "parent", undefined), position: { x, y } };
  };
  return {
    format: 1,
    nodes: flow.nodes.filter(({ id }) => taken.has(id)).map((node) => (roots.has(node) ? freed(node) : node)),
    edges: flow.edges.filter(({ from, to }) => taken.has(from) && taken.has(to)),
    notes: notesAmong(flow, ids),
  };
}

export function isEmpty(clip: FlowDocument): boolean {
  return !clip.nodes.length && !clip.notes?.length;
}

/** The ids of the outermost steps, and of the notes, that an edit has added. */
export function addedBy(before: FlowDocument, after: FlowDocument): string[] {
  const steps = outermost(after, idsOf(after.nodes.slice(before.nodes.length)));
  return idsOf([...steps, ...(after.notes ?? []).slice(before.notes?.length)]);
}
