import { asObject, type JsonObject } from "../../api/json";
import { incoming, upstream } from "./edges";
import { isName, soleExpression, template } from "./expressions";
import { inputsOf } from "./inputs";
import { enclosingLoops, type FlowDocument, type FlowNode, getNode, isLoop } from "./model";

const LIKELY_COUNT = 3;

function listsMadeBy(node: FlowNode): string[] {
  const schema = asObject(node.config?.schema);
  if (isLoop(node) || schema.type === "array") return [node.id];
  return Object.entries(asObject(schema.properties))
    .filter(([name, field]) => isName(name) && asObject(field).type === "array")
    .map(([name]) => `${node.id}.${name}`);
}

/** The nearest list upstream that no enclosing loop is going through already. */
export function likeliestList(flow: FlowDocument, loop: FlowNode): string | undefined {
  const enclosing = enclosingLoops(flow, loop);
  const earlier = [loop, ...enclosing].flatMap((node) => [...upstream(flow, node.id)].slice(1));
  const inputs = Object.entries(inputsOf(flow)).flatMap(([name, input]) =>
    input.type === "list" ? [name] : [],
  );
  const inUse = enclosing.map((outer) => soleExpression(outer.config?.items));
  return [...earlier.flatMap((id) => listsMadeBy(getNode(flow, id))), ...inputs].find(
    (list) => !inUse.includes(list),
  );
}

/** The settings that a new node's place in the flow suggests. */
export function likelySettings(flow: FlowDocument, node: FlowNode): JsonObject {
  if (isLoop(node)) {
    const source = likelySource(flow, node, "linked");
    return source.items ? { mode: "linked", ...source } : {};
  }
  const source = incoming(flow, node.id).find((edge) => getNode(flow, edge.from).kind !== "start");
  return node.kind === "output" && source ? { value: template(source.from) } : {};
}

/** What a loop goes through when it is switched to a mode. */
export function likelySource(flow: FlowDocument, loop: FlowNode, mode: unknown): JsonObject {
  if (mode === "count") return { count: LIKELY_COUNT };
  const list = likeliestList(flow, loop);
  return list === undefined ? {} : { items: template(list) };
}

/** Gives a list to each Linked loop that has none yet. */
export function linkWaitingLoops(flow: FlowDocument, list: string): FlowDocument {
  const isWaiting = (node: FlowNode) => isLoop(node) && node.config?.mode === "linked" && !node.config.items;
  const linked = (node: FlowNode) => ({ ...node, config: { ...node.config, items: template(list) } });
  return { ...flow, nodes: flow.nodes.map((node) => (isWaiting(node) ? linked(node) : node)) };
}
