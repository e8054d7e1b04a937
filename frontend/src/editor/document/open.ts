import { withEdges } from "./edges";
import { tidy } from "./layout";
import {
  asObject,
  type FlowDocument,
  type FlowEdge,
  type FlowNode,
  findNode,
  isLoop,
  isObject,
  type Kinds,
  withKey,
} from "./model";
import { freshName } from "./names";
import { makeRoom } from "./room";

function hasNumbers(value: unknown, keys: string[]): boolean {
  return keys.every((key) => Number.isFinite(asObject(value)[key]));
}

function objectsIn(value: unknown) {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** Other writers of a flow may put `null` where the editor leaves a key out. */
function withoutUnusable(node: FlowNode): FlowNode {
  const usable = {
    parent: typeof node.parent === "string",
    title: typeof node.title === "string",
    config: isObject(node.config),
    position: hasNumbers(node.position, ["x", "y"]),
    size: hasNumbers(node.size, ["width", "height"]),
  };
  return Object.entries(usable).reduce(
    (rest, [key, ok]) => (ok ? rest : withKey(rest, key, undefined)),
    node,
  );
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
  const raw = asObject(stored);
  const repairs: string[] = [];
  const given = objectsIn(raw.nodes).map((node) => withoutUnusable(node as FlowNode));
  let flow: FlowDocument = { ...raw, nodes: [], edges: [] };

  for (const node of given) {
    const isUsable = typeof node.id === "string" && !findNode(flow, node.id);
    const id = isUsable
      ? node.id
      : freshName({ ...flow, nodes: [...given, ...flow.nodes] }, `${node.id ?? node.kind}`);
    if (!isUsable) repairs.push(`A step without an id of its own is now called “${id}”.`);
    flow = { ...flow, nodes: [...flow.nodes, { ...node, id }] };
  }
  const nodes = flow.nodes.map((node) => {
    if (node.parent === undefined || sitsInLoops(flow, node)) return node;
    repairs.push(`“${node.id}” cannot be inside “${node.parent}”, so it is now at the top level.`);
    return withKey(node, "parent", undefined);
  });
  const edges = (objectsIn(raw.edges) as FlowEdge[]).flatMap((edge) => {
    if (findNode(flow, edge.from) && findNode(flow, edge.to))
      return [withKey(edge, "port", edge.port ?? undefined)];
    repairs.push(`The wire from “${edge.from}” to “${edge.to}” lacked an end, and was removed.`);
    return [];
  });

  flow = withEdges({ ...flow, nodes }, edges);
  return { flow: nodes.every((node) => node.position) ? makeRoom(flow, kinds) : tidy(flow, kinds), repairs };
}
