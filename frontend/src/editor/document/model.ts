import type { JsonObject } from "../../api/json";

/** Finds a list's entries by a key. Edits never change a list, so each one is indexed once. */
export function lookupBy<Entry, Key>(keyOf: (entry: Entry) => Key) {
  const indexes = new WeakMap<Entry[], Map<Key, Entry[]>>();
  return (list: Entry[], key: Key): Entry[] => {
    let index = indexes.get(list);
    if (!index) {
      index = new Map();
      for (const entry of list) {
        const group = index.get(keyOf(entry));
        if (group) group.push(entry);
        else index.set(keyOf(entry), [entry]);
      }
      indexes.set(list, index);
    }
    return [...(index.get(key) ?? [])];
  };
}

export type Point = { x: number; y: number };
export type Size = { width: number; height: number };

// Edits spread these objects and never rebuild them, so keys that the editor does not know survive.
export type FlowNode = {
  id: string;
  kind: string;
  parent?: string;
  title?: string;
  position?: Point;
  size?: Size;
  collapsed?: boolean;
  config?: JsonObject;
  [key: string]: unknown;
};
export type FlowEdge = { from: string; to: string; port?: string };
export type Note = { id: string; text: string; position: Point; size: Size };
export type FlowDocument = {
  name?: string;
  nodes: FlowNode[];
  edges: FlowEdge[];
  notes?: Note[];
  [key: string]: unknown;
};

/** What an edit needs to know of a kind. */
export type KindRules = {
  name: string;
  title: string;
  ports: string[];
  ports_from: string | null;
  top_level_only: boolean;
  initial: unknown;
  reads_secrets: boolean;
  /** A JSON Schema. */
  settings: unknown;
};
/** The kinds by name, and the JSON Schema of the policies that a step of any kind may have. */
export type Kinds<Kind = KindRules> = ReadonlyMap<string, Kind> & { policies: unknown };

const byId = lookupBy((node: FlowNode): string | undefined => node.id);
const byParent = lookupBy((node: FlowNode) => node.parent);

export function findNode(flow: FlowDocument, id: string | undefined): FlowNode | undefined {
  return byId(flow.nodes, id)[0];
}

export function getNode(flow: FlowDocument, id: string): FlowNode {
  const node = findNode(flow, id);
  if (!node) throw new Error(`The flow has no node "${id}"`);
  return node;
}

export function updateNode(
  flow: FlowDocument,
  id: string,
  change: (node: FlowNode) => FlowNode,
): FlowDocument {
  return { ...flow, nodes: flow.nodes.map((node) => (node.id === id ? change(node) : node)) };
}

export function isLoop(node: FlowNode): boolean {
  return node.kind === "loop";
}

const LIST_KINDS = ["filter", "sort", "dedupe", "lookup", "group", "flatten", "split"];

export function isListStep(node: FlowNode): boolean {
  return LIST_KINDS.includes(node.kind);
}

/** The nodes directly in a loop's body, or at the top level. */
export function nodesIn(flow: FlowDocument, parent: string | undefined): FlowNode[] {
  return byParent(flow.nodes, parent);
}

/** Nearest first. */
export function enclosingLoops(flow: FlowDocument, node: FlowNode): FlowNode[] {
  const loop = findNode(flow, node.parent);
  return loop ? [loop, ...enclosingLoops(flow, loop)] : [];
}

export function isCollapsed(node: FlowNode): boolean {
  return isLoop(node) && node.collapsed === true;
}

export function isHidden(flow: FlowDocument, node: FlowNode): boolean {
  return enclosingLoops(flow, node).some(isCollapsed);
}

export function idsOf(things: { id: string }[]): string[] {
  return things.map(({ id }) => id);
}

export function withDescendants(flow: FlowDocument, node: FlowNode): FlowNode[] {
  return [node, ...nodesIn(flow, node.id).flatMap((child) => withDescendants(flow, child))];
}

/** Without a title of its own, "text_2" is "Text 2", and "http_request" is "HTTP request". */
export function titleOf({ title, id }: FlowNode): string {
  const capitals = id.startsWith("http_") ? 4 : 1;
  return title || id.slice(0, capitals).toUpperCase() + id.slice(capitals).replaceAll("_", " ");
}
