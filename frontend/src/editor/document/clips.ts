// A clip is part of a flow, as a flow document of its own: what is copied, pasted and duplicated.

import { withKey } from "../../api/json";
import { formatCount } from "../../ui/format";
import { canvasBox, minus, plus } from "./geometry";
import { headsOf, outermost } from "./groups";
import { join } from "./joining";
import { type Landing, landingRefusal } from "./landing";
import {
  type FlowDocument,
  type FlowNode,
  idsOf,
  type Kinds,
  nodesIn,
  type Point,
  withDescendants,
} from "./model";
import { freshIds, renameNodes } from "./names";
import { clearPlace, MOST_NOTES, noteBox, notesAmong, withNotes } from "./notes";
import { settle } from "./settle";

/** As the server has it. */
const MOST_NODES = 5000;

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

/** Why the clip may not go into that loop, or into this flow at all, if it may not. */
export function pasteRefusal(
  flow: FlowDocument,
  kinds: Kinds,
  clip: FlowDocument,
  parent?: string,
): string | undefined {
  const notes = (flow.notes?.length ?? 0) + (clip.notes?.length ?? 0);
  if (flow.nodes.length + clip.nodes.length > MOST_NODES || notes > MOST_NOTES) {
    return `A flow holds at most ${formatCount(MOST_NODES)} steps and ${formatCount(MOST_NOTES)} notes.`;
  }
  return nodesIn(clip, undefined)
    .map((node) => landingRefusal(flow, kinds, node, parent, clip))
    .find(Boolean);
}

/** A copy of "Classify" that has become `classify_2` is called "Classify 2". */
function retitled(node: FlowNode): FlowNode {
  if (!node.title) return node;
  return { ...node, title: `${node.title.replace(/ \d+$/, "")} ${node.id.split("_").at(-1)}` };
}

/**
 * Adds the clip's nodes and notes last. Its steps get fresh ids where theirs are taken, and go on reading each
 * other. `dropped` is the corner of its first step, or else of its first note, on the canvas.
 */
export function paste(
  flow: FlowDocument,
  kinds: Kinds,
  clip: FlowDocument,
  landing: Landing,
  dropped?: Point,
): FlowDocument {
  const renames = freshIds(flow, clip);
  const [guest, renamed] = [renameNodes(clip, renames), new Set(renames.values())];
  const roots = idsOf(nodesIn(guest, undefined));
  const merged = {
    ...flow,
    nodes: [...flow.nodes, ...guest.nodes.map((node) => (renamed.has(node.id) ? retitled(node) : node))],
    edges: [...flow.edges, ...guest.edges],
  };
  const joined = settle(join(merged, kinds, roots, landing, dropped), kinds);

  const notes = clip.notes ?? [];
  const origin = headsOf(guest, roots)[0]?.position ?? notes[0]?.position;
  const by = dropped && origin ? minus(dropped, origin) : undefined;
  return notes.reduce((current, note) => {
    const position = by ? plus(note.position, by) : clearPlace(current, noteBox(note));
    return withNotes(current, [{ ...note, position }]);
  }, joined);
}

/** The ids of the outermost steps, and of the notes, that an edit has added. */
export function addedBy(before: FlowDocument, after: FlowDocument): string[] {
  const steps = outermost(after, idsOf(after.nodes.slice(before.nodes.length)));
  return idsOf([...steps, ...(after.notes ?? []).slice(before.notes?.length)]);
}
