import { asObject, type JsonObject } from "../../api/json";
import { incoming, isForward, outgoing, upstream } from "./edges";
import { isName, soleExpression, template } from "./expressions";
import { listInputsOf } from "./inputs";
import {
  enclosingLoops,
  type FlowDocument,
  type FlowNode,
  findNode,
  getNode,
  isListStep,
  isLoop,
} from "./model";
import { elementOf } from "./names";

const LIKELY_COUNT = 3;

function listsMadeBy(node: FlowNode): string[] {
  const schema = asObject(node.config?.schema);
  if (isLoop(node) || isListStep(node) || schema.type === "array") return [node.id];
  if (node.kind === "http" && (node.config?.page_items || node.config?.read_as === "rows"))
    return [`${node.id}.body`];
  return Object.entries(asObject(schema.properties))
    .filter(([name, field]) => isName(name) && asObject(field).type === "array")
    .map(([name]) => `${node.id}.${name}`);
}

/** The rows of each group, in a loop over groups. */
function listsInItemOf(flow: FlowDocument, loop: FlowNode): string[] {
  const isOverGroups = findNode(flow, soleExpression(loop.config?.items))?.kind === "group";
  return isOverGroups && elementOf(loop) && !loop.config?.batch_size ? [`${elementOf(loop)}.items`] : [];
}

/** The nearest list upstream that no enclosing loop is going through already. */
export function likeliestList(flow: FlowDocument, reader: FlowNode): string | undefined {
  const enclosing = enclosingLoops(flow, reader);
  const earlier = [reader, ...enclosing].flatMap((node) => [
    ...(node === reader ? [] : listsInItemOf(flow, node)),
    ...[...upstream(flow, node.id)].slice(1).flatMap((id) => listsMadeBy(getNode(flow, id))),
  ]);
  const inUse = enclosing.map((outer) => soleExpression(outer.config?.items));
  return [...earlier, ...listInputsOf(flow)].find((list) => !inUse.includes(list));
}

/** A list input that no step goes through or looks in. */
function spareList(flow: FlowDocument, taken: string | undefined): string | undefined {
  const inUse = flow.nodes.flatMap(({ config }) => [config?.items, config?.table].map(soleExpression));
  return listInputsOf(flow).find((name) => name !== taken && !inUse.includes(name));
}

/** The settings that a new node's place in the flow suggests. */
export function likelySettings(flow: FlowDocument, node: FlowNode): JsonObject {
  if (isLoop(node)) {
    const source = likelySource(flow, node, "linked");
    return source.items ? { mode: "linked", ...source } : {};
  }
  if (isListStep(node)) {
    const items = likeliestList(flow, node);
    const table = node.kind === "lookup" ? spareList(flow, items) : undefined;
    return { ...(items && { items: template(items) }), ...(table && { table: template(table) }) };
  }
  const source = incoming(flow, node.id).find((edge) => getNode(flow, edge.from).kind !== "start");
  return node.kind === "output" && source ? { value: template(source.from) } : {};
}

/**
 * For a step that has just been put on a wire. A list step takes over from its list, for the loop or list step after it.
 * An Output that gave what the new step works on now gives the new step's result.
 */
export function relinkFollowers(flow: FlowDocument, id: string): FlowDocument {
  const added = getNode(flow, id);
  const next = outgoing(flow, id).flatMap((edge) => (isForward(flow, edge) ? edge.to : []));
  const sources =
    added.kind === "llm" ? incoming(flow, id).map(({ from }) => from) : [soleExpression(added.config?.items)];
  const relinked = (node: FlowNode) => {
    const takesList = isListStep(added) && (isLoop(node) || isListStep(node));
    const setting = node.kind === "output" ? "value" : takesList && "items";
    const read = setting && soleExpression(node.config?.[setting]);
    return read && sources.includes(read)
      ? { ...node, config: { ...node.config, [setting]: template(id) } }
      : node;
  };
  return { ...flow, nodes: flow.nodes.map((node) => (next.includes(node.id) ? relinked(node) : node)) };
}

/** What a loop goes through when it is switched to a mode. */
export function likelySource(flow: FlowDocument, loop: FlowNode, mode: unknown): JsonObject {
  if (mode === "count") return { count: LIKELY_COUNT };
  const list = likeliestList(flow, loop);
  return list === undefined ? {} : { items: template(list) };
}

/** Gives a list to each Linked loop and list step that has none yet. */
export function linkWaitingSteps(flow: FlowDocument, list: string): FlowDocument {
  const isWaiting = (node: FlowNode) =>
    (isListStep(node) || (isLoop(node) && node.config?.mode === "linked")) && !node.config?.items;
  const linked = (node: FlowNode) => ({ ...node, config: { ...node.config, items: template(list) } });
  return { ...flow, nodes: flow.nodes.map((node) => (isWaiting(node) ? linked(node) : node)) };
}
