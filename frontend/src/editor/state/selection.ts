import { type FlowDocument, findNode, idsOf } from "../document/model";
import { notesAmong } from "../document/notes";

/**
 * One of: the step whose settings are shown, a wire, or `several` steps and notes (a lone note too).
 * `formerly` is the id that the step was selected under, if it has been renamed since.
 */
export type Selection = { node?: string; formerly?: string; edge?: string; several?: string[] };

export function selectionOf(flow: FlowDocument, ids: string[]): Selection | undefined {
  if (!ids.length) return undefined;
  return ids.length === 1 && findNode(flow, ids[0]) ? { node: ids[0] } : { several: ids };
}

/** The selected steps and notes that the flow still has. */
export function selectedIds({ flow, selection }: { flow: FlowDocument; selection?: Selection }): string[] {
  const ids = selection?.several ?? (selection?.node === undefined ? [] : [selection.node]);
  return [...ids.filter((id) => findNode(flow, id)), ...idsOf(notesAmong(flow, ids))];
}
