import { asObject, type JsonObject } from "../../api/json";
import { join } from "./autoWiring";
import { outermost, unwire } from "./groups";
import {
  enclosingLoops,
  type FlowDocument,
  type FlowNode,
  getNode,
  idsOf,
  type KindRules,
  type Kinds,
  type Point,
  updateNode,
  withDescendants,
} from "./model";
import { freshName } from "./names";
import { normalize } from "./normalize";
import type { Placement } from "./placement";
import { likelySettings, relinkFollowers } from "./suggestions";

export function newNode(flow: FlowDocument, kind: KindRules): FlowNode {
  return { id: freshName(flow, kind.title), kind: kind.name, config: asObject(kind.initial) };
}

export function withLikelySettings(flow: FlowDocument, id: string): FlowDocument {
  return updateNode(flow, id, (node) => ({
    ...node,
    config: { ...initialSettings(flow, node), ...likelySettings(flow, node) },
  }));
}

/** The passes of a Count loop are equal on purpose, so a Model step there does not begin with sharing on. */
function initialSettings(flow: FlowDocument, node: FlowNode): JsonObject | undefined {
  const { share_identical: _, ...others } = node.config ?? {};
  const isCounted = enclosingLoops(flow, node).some(({ config }) => config?.mode !== "linked");
  return isCounted ? others : node.config;
}

/** `dropped` is the node's corner on the canvas; without it the node goes beside the step before it. */
export function addNode(
  flow: FlowDocument,
  kinds: Kinds,
  node: FlowNode,
  placement: Placement,
  dropped?: Point,
) {
  const joined = join({ ...flow, nodes: [...flow.nodes, node] }, kinds, [node.id], placement, dropped);
  return relinkFollowers(withLikelySettings(normalize(joined, kinds), node.id), node.id);
}

export function removalRefusal(flow: FlowDocument, node: FlowNode): string | undefined {
  const isFirstStart = node.kind === "start" && flow.nodes.find((other) => other.kind === "start") === node;
  return isFirstStart ? "Every flow needs its Start." : undefined;
}

/** The flow as it would be without these nodes, their bodies and their wires. Nothing is fixed. */
export function without(flow: FlowDocument, ids: string[]): FlowDocument {
  const gone = new Set(idsOf(ids.flatMap((id) => withDescendants(flow, getNode(flow, id)))));
  return {
    ...flow,
    nodes: flow.nodes.filter((node) => !gone.has(node.id)),
    edges: flow.edges.filter((edge) => !gone.has(edge.from) && !gone.has(edge.to)),
  };
}

/** A loop takes its body with it, and what came before each node is joined to what came after. */
export function removeNode(flow: FlowDocument, kinds: Kinds, ...ids: string[]): FlowDocument {
  const roots = idsOf(outermost(flow, ids));
  return normalize(without(unwire(flow, roots), roots), kinds);
}
