import { incoming, upstream } from "./edges";
import { isName, soleExpression, template } from "./expressions";
import { inputsOf } from "./inputs";
import {
  asObject,
  enclosingLoops,
  type FlowDocument,
  type FlowNode,
  getNode,
  isLoop,
  type JsonObject,
} from "./model";

function listsMadeBy(node: FlowNode): string[] {
  const schema = asObject(node.config?.schema);
  if (isLoop(node) || schema.type === "array") return [node.id];
  return Object.entries(asObject(schema.properties))
    .filter(([name, field]) => isName(name) && asObject(field).type === "array")
    .map(([name]) => `${node.id}.${name}`);
}

/** The nearest list upstream that no enclosing loop is going through already. */
function likeliestList(flow: FlowDocument, loop: FlowNode): string | undefined {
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
    const list = likeliestList(flow, node);
    return list === undefined ? {} : { mode: "linked", items: template(list) };
  }
  const source = incoming(flow, node.id).find((edge) => getNode(flow, edge.from).kind !== "start");
  return node.kind === "output" && source ? { value: template(source.from) } : {};
}
