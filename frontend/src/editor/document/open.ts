import { withKey } from "../../api/json";
import { withEdges } from "./edges";
import { tidy } from "./layout";
import { type FlowDocument, type FlowEdge, type FlowNode, findNode, isLoop, type Kinds } from "./model";
import { freshName } from "./names";
import { withNotes } from "./notes";
import { spaceOut } from "./spacing";

/** The server has checked the outer shape, which allows `null` where the editor leaves a key out. */
type Stored = Omit<FlowDocument, "edges"> & { nodes: FlowNode[]; edges?: FlowEdge[] };

/** A `fallback` of null is a value, unlike any other key's. */
function withoutNulls<T extends object>(object: T): T {
  const kept = Object.entries(object).filter(([key, value]) => value !== null || key === "fallback");
  return Object.fromEntries(kept) as T;
}

function sitsInLoops(flow: FlowDocument, node: FlowNode): boolean {
  const seen = new Set<FlowNode>();
  for (let loop = findNode(flow, node.parent); loop; loop = findNode(flow, loop.parent)) {
    if (loop === node) return false;
    if (seen.has(loop)) break;
    seen.add(loop);
  }
  const parent = findNode(flow, node.parent);
  return parent !== undefined && isLoop(parent);
}

/**
 * A stored document as the canvas shows it. `repairs` tells what could not be drawn as it was: a draft may be
 * stored with errors, but every edit relies on unique ids, real loops as parents and edges with two ends.
 */
export function openDocument(stored: unknown, kinds: Kinds): { flow: FlowDocument; repairs: string[] } {
  // The run page changes the columns and the server keeps them, so a copy here would only go stale.
  const raw = withKey(stored as Stored, "columns", undefined);
  const repairs: string[] = [];
  const given = raw.nodes.map(withoutNulls);
  let flow: FlowDocument = { ...raw, nodes: given, edges: [] };

  given.forEach((node, index) => {
    if (findNode(flow, node.id) === node) return;
    const id = freshName(flow, node.id);
    repairs.push(`Two steps had the id “${node.id}”, so the second is now “${id}”.`);
    flow = { ...flow, nodes: flow.nodes.with(index, { ...node, id }) };
  });
  const nodes = flow.nodes.map((node) => {
    if (node.parent === undefined || sitsInLoops(flow, node)) return node;
    repairs.push(`“${node.id}” cannot be inside “${node.parent}”, so it is now at the top level.`);
    return withKey(node, "parent", undefined);
  });
  const edges = (raw.edges ?? []).flatMap((edge) => {
    if (findNode(flow, edge.from) && findNode(flow, edge.to)) return [withoutNulls(edge)];
    repairs.push(`The wire from “${edge.from}” to “${edge.to}” lacked an end, and was removed.`);
    return [];
  });

  flow = withEdges({ ...flow, nodes }, edges);
  if (flow.notes) flow = withNotes({ ...flow, notes: [] }, flow.notes);
  return { flow: nodes.every((node) => node.position) ? spaceOut(flow, kinds) : tidy(flow, kinds), repairs };
}
