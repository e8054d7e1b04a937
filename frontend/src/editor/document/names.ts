import { asObject, isObject, type Json, sameJson, textsIn, withKey, withKeyRenamed } from "../../api/json";
import { isName, type Renames, renameInTemplate } from "./expressions";
import { inputsOf, setInputs } from "./inputs";
import { type FlowDocument, type FlowNode, getNode, isLoop, updateNode } from "./model";

const RESERVED = new Set([
  ...["and", "or", "not", "in", "is", "if", "else", "true", "false", "none", "null", "True", "False", "None"],
  ...["item", "loop_index", "loop_total", "loop_outputs", "loop_errors", "secrets"],
]);
const LONGEST_STEM = 40;
const LITERAL_SETTINGS = new Set(["source", "schema"]);
const TEMPLATE_POLICIES = ["guardrail", "output_file"];

function takenNames(flow: FlowDocument): Set<string> {
  const namesOf = (node: FlowNode) => [
    node.id,
    ...textsIn([node.output_variable, isLoop(node) && node.config?.loop_var]),
    ...(node.kind === "set" ? Object.keys(asObject(node.config?.values)) : []),
  ];
  return new Set([...Object.keys(inputsOf(flow)), ...flow.nodes.flatMap(namesOf)]);
}

function stemOf(words: string): string {
  const plain = words.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const stem = plain
    .slice(0, LONGEST_STEM)
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^[_0-9]+|_+$/g, "");
  return stem || "rows";
}

function numbered(stem: string, taken: ReadonlySet<string>, first = stem): string {
  let name = first;
  for (let number = 2; taken.has(name) || RESERVED.has(name); number += 1) name = `${stem}_${number}`;
  return name;
}

/** A readable name, made from any words, that nothing in the flow has yet. */
export function freshName(flow: FlowDocument, words: string): string {
  return numbered(stemOf(words), takenNames(flow));
}

/** New ids for those nodes of `guest` that cannot keep theirs in `flow`. */
export function freshIds(flow: FlowDocument, guest: FlowDocument): Renames {
  const inFlow = takenNames(flow);
  const taken = new Set([...inFlow, ...takenNames(guest)]);
  const renames = new Map<string, string>();
  for (const { id } of guest.nodes.filter((node) => inFlow.has(node.id) || !isName(node.id))) {
    const stem = isName(id) ? id.replace(/(?<=.)_\d+$/, "") : stemOf(id);
    const name = numbered(stem, taken, `${stem}_2`);
    taken.add(name);
    renames.set(id, name);
  }
  return renames;
}

/** Why a node or an input may not take this name, if it may not. */
export function nameRefusal(flow: FlowDocument, name: string): string | undefined {
  if (!isName(name)) return "Use letters, digits and _, and begin with a letter.";
  if (RESERVED.has(name)) return `“${name}” has a meaning of its own in templates. Choose another name.`;
  if (takenNames(flow).has(name)) return `Something else in this flow is called “${name}”.`;
  return undefined;
}

function renameReferences(flow: FlowDocument, renames: Renames): FlowDocument {
  const inValue = (value: Json): Json => {
    if (typeof value === "string") return renameInTemplate(value, renames);
    if (Array.isArray(value)) return value.map(inValue);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, inValue(entry)]));
  };
  const inNode = (node: FlowNode) => {
    if (node.kind === "start") return node;
    const renamed = { ...node };
    if (node.config) {
      const settings = Object.entries(node.config);
      renamed.config = Object.fromEntries(
        settings.map(([key, value]) => [key, LITERAL_SETTINGS.has(key) ? value : inValue(value)]),
      );
    }
    for (const policy of TEMPLATE_POLICIES) {
      const value = node[policy];
      if (typeof value === "string") renamed[policy] = inValue(value);
    }
    return sameJson(renamed, node) ? node : renamed;
  };
  return { ...flow, nodes: flow.nodes.map(inNode) };
}

/** Whether any template reads the name. */
export function isRead(flow: FlowDocument, name: string): boolean {
  return !sameJson(renameReferences(flow, new Map([[name, `${name}_`]])), flow);
}

/** Makes one node's templates read another name. */
export function correctName(flow: FlowDocument, id: string, name: string, meant: string): FlowDocument {
  const corrected = renameReferences(flow, new Map([[name, meant]]));
  return updateNode(flow, id, () => getNode(corrected, id));
}

export function renameNodes(flow: FlowDocument, renames: Renames): FlowDocument {
  const renamed = (id: string) => renames.get(id) ?? id;
  const nodes = flow.nodes.map((node) =>
    withKey({ ...node, id: renamed(node.id) }, "parent", node.parent && renamed(node.parent)),
  );
  const edges = flow.edges.map((edge) => ({ ...edge, from: renamed(edge.from), to: renamed(edge.to) }));
  return renameReferences({ ...flow, nodes, edges }, renames);
}

export function renameNode(flow: FlowDocument, from: string, to: string): FlowDocument {
  return renameNodes(flow, new Map([[from, to]]));
}

export function renameInput(flow: FlowDocument, from: string, to: string): FlowDocument {
  return renameReferences(setInputs(flow, withKeyRenamed(inputsOf(flow), from, to)), new Map([[from, to]]));
}
