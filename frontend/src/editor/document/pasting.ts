import { formatCount } from "../../ui/format";
import { join } from "./autoWiring";
import { minus, plus } from "./geometry";
import { headsOf } from "./groups";
import { keepingPositions } from "./keyRenaming";
import { type FlowDocument, type FlowNode, idsOf, type Kinds, nodesIn, type Point } from "./model";
import { normalize } from "./normalize";
import { clearPlace, MOST_NOTES, noteBox, withNotes } from "./notes";
import { type Placement, placementRefusal } from "./placement";
import { withFreeNames } from "./renaming";

/** As the server has it. */
const MOST_NODES = 5000;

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
    .map((node) => placementRefusal(flow, kinds, node, parent, clip))
    .find(Boolean);
}

/** A copy of "Classify" that has become `classify_2` is called "Classify 2". */
function retitled(node: FlowNode): FlowNode {
  if (!node.title) return node;
  return { ...node, title: `${node.title.replace(/ \d+$/, "")} ${node.id.split("_").at(-1)}` };
}

/**
 * Adds the clip's nodes and notes last. `dropped` is the corner of its first step, or else of its first note, on the
 * canvas. Steps that were cut from this flow are only on the move, so the rest of it still expects them.
 */
export function paste(
  flow: FlowDocument,
  kinds: Kinds,
  clip: FlowDocument,
  placement: Placement,
  dropped?: Point,
  wasCut = false,
): FlowDocument {
  const guest = withFreeNames(flow, clip, kinds, wasCut);
  const roots = idsOf(nodesIn(guest, undefined));
  const added = guest.nodes.map((node, index) => (node.id === clip.nodes[index]?.id ? node : retitled(node)));
  const joinedTo = (host: FlowDocument) => {
    const merged = { ...host, nodes: [...host.nodes, ...added], edges: [...host.edges, ...guest.edges] };
    return normalize(join(merged, kinds, roots, placement, dropped), kinds);
  };
  const joined = keepingPositions(flow, kinds, joinedTo);

  const notes = clip.notes ?? [];
  const origin = headsOf(guest, roots)[0]?.position ?? notes[0]?.position;
  const by = dropped && origin ? minus(dropped, origin) : undefined;
  return notes.reduce((current, note) => {
    const position = by ? plus(note.position, by) : clearPlace(current, noteBox(note));
    return withNotes(current, [{ ...note, position }]);
  }, joined);
}
