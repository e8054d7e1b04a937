// The names of a flow, and the templates that read them. Renaming is in renaming.ts, which is loaded on demand.

import { asObject, isObject, type Json, sameJson, textsIn } from "../../api/json";
import { isName, renameInTemplate } from "./expressions";
import { type Field, fieldsOf } from "./fields";
import { inputsOf } from "./inputs";
import { enclosingLoops, type FlowDocument, type FlowNode, isLoop, type Kinds } from "./model";

export const ITEM = "item";
export const COUNTERS = ["loop_index", "loop_total"];
export const LOOP_RESULTS = ["loop_outputs", "loop_errors"];
export const RESERVED = new Set([
  ...["and", "or", "not", "in", "is", "if", "else", "true", "false", "none", "null", "True", "False", "None"],
  ...[ITEM, ...COUNTERS, ...LOOP_RESULTS, "secrets"],
]);
const LONGEST_STEM = 40;

/** A setting or a policy that holds templates. */
export type Reader = { node: FlowNode; setting: string; isPolicy?: boolean };

/** What a loop's body calls its element. A Count loop has none. */
export function elementOf(node: FlowNode): string | undefined {
  if (!isLoop(node) || node.config?.mode === "count") return undefined;
  return textsIn([node.config?.loop_var])[0] ?? ITEM;
}

export function variablesOf(node: FlowNode): string[] {
  const values = node.kind === "set" ? Object.keys(asObject(node.config?.values)) : [];
  return [...values, ...textsIn([node.output_variable])];
}

/** Inputs, variables and steps, which share one set of names throughout the flow. */
export function flowNames(flow: FlowDocument): string[] {
  return [...Object.keys(inputsOf(flow)), ...flow.nodes.flatMap((node) => [node.id, ...variablesOf(node)])];
}

export function takenNames(flow: FlowDocument): Set<string> {
  return new Set([...flowNames(flow), ...flow.nodes.flatMap((node) => elementOf(node) ?? [])]);
}

export function stemOf(words: string): string {
  const plain = words.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const stem = plain
    .slice(0, LONGEST_STEM)
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^[_0-9]+|_+$/g, "");
  return stem || "rows";
}

export function numbered(stem: string, taken: ReadonlySet<string>, first = stem): string {
  let name = first;
  for (let number = 2; taken.has(name) || RESERVED.has(name); number += 1) name = `${stem}_${number}`;
  return name;
}

/** A readable name, made from any words, that nothing in the flow has yet. */
export function freshName(flow: FlowDocument, words: string): string {
  return numbered(stemOf(words), takenNames(flow));
}

export function spellingRefusal(name: string): string | undefined {
  if (!isName(name)) return "Use letters, digits and _, and begin with a letter.";
  return RESERVED.has(name)
    ? `“${name}” has a meaning of its own in templates. Choose another name.`
    : undefined;
}

/** Why nothing new may take this name, if it may not. */
export function nameRefusal(flow: FlowDocument, name: string): string | undefined {
  const isTaken = takenNames(flow).has(name);
  return spellingRefusal(name) ?? (isTaken ? `Something else in this flow is called “${name}”.` : undefined);
}

/** Until is checked in the loop's body, unlike the settings that say what it goes through. */
export function isUntil({ node, setting }: Reader): boolean {
  return isLoop(node) && setting === "until";
}

/** A loop's key reads one row of its list, by the name of the element. */
export function isRowKey({ node, setting }: Reader): boolean {
  return isLoop(node) && setting === "key";
}

/** The name that only this setting can read, such as a list step's `item`. */
export function localOf(kinds: Kinds, { node, setting, isPolicy }: Reader): Field["local"] {
  const fields = isPolicy ? [] : fieldsOf(kinds.get(node.kind)?.settings);
  return fields.find(({ name }) => name === setting)?.local;
}

/** The loop, or the reader's own step, that gives this name a meaning of its own there and so hides any other. */
export function binderOf(
  flow: FlowDocument,
  kinds: Kinds,
  reader: Reader,
  name: string,
): FlowNode | undefined {
  const { node, setting, isPolicy } = reader;
  const own = isPolicy
    ? setting === "guardrail" && "output"
    : kinds.get(node.kind)?.reads_secrets && "secrets";
  if (name === own || name === localOf(kinds, reader)?.name) return node;
  const loops = [...(isUntil(reader) || isRowKey(reader) ? [node] : []), ...enclosingLoops(flow, node)];
  return loops.find((loop) => COUNTERS.includes(name) || elementOf(loop) === name);
}

/**
 * Changes each text in a setting that its schema declares a template. A setting that no schema describes, as
 * when its kind is not installed, is taken for one. Nodes in which nothing changes stay the same objects.
 */
export function mapTemplates(
  flow: FlowDocument,
  kinds: Kinds,
  change: (text: string, reader: Reader) => string,
): FlowDocument {
  /** With `only`, just the texts under a key of that name. */
  const inValue = (value: Json, reader: Reader, only?: string): Json => {
    if (typeof value === "string") return only ? value : change(value, reader);
    if (Array.isArray(value)) return value.map((entry) => inValue(entry, reader, only));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, entry]) => [
        key,
        inValue(entry, reader, key === only && typeof entry === "string" ? undefined : only),
      ]),
    );
  };
  const policies = fieldsOf(kinds.policies).filter(({ isTemplate }) => isTemplate);
  const inNode = (node: FlowNode) => {
    const changed = { ...node };
    if (node.config) {
      const fields = fieldsOf(kinds.get(node.kind)?.settings);
      changed.config = Object.fromEntries(
        Object.entries(node.config).map(([setting, value]) => {
          const field = fields.find(({ name }) => name === setting);
          if (field && !field.isTemplate) return [setting, value];
          return [
            setting,
            inValue(value, { node, setting }, field?.widget === "schema" ? "enum" : undefined),
          ];
        }),
      );
    }
    for (const { name: setting } of policies) {
      const value = node[setting] as Json | undefined;
      if (value !== undefined) changed[setting] = inValue(value, { node, setting, isPolicy: true });
    }
    return sameJson(changed, node) ? node : changed;
  };
  return { ...flow, nodes: flow.nodes.map(inNode) };
}

/** One place where a template reads a name. */
export type Read = Reader & { name: string; binder?: FlowNode };

/** `rename` gives the name to read instead, if another. */
export function renameReads(
  flow: FlowDocument,
  kinds: Kinds,
  rename: (read: Read) => string | undefined,
): FlowDocument {
  return mapTemplates(flow, kinds, (text, reader) =>
    renameInTemplate(text, (name) =>
      rename({ ...reader, name, binder: binderOf(flow, kinds, reader, name) }),
    ),
  );
}

export function readsIn(flow: FlowDocument, kinds: Kinds): Read[] {
  const reads: Read[] = [];
  renameReads(flow, kinds, (read) => void reads.push(read));
  return reads;
}

/** Whether any template reads this input, variable or step. */
export function isRead(flow: FlowDocument, kinds: Kinds, name: string): boolean {
  return readsIn(flow, kinds).some((read) => read.name === name && !read.binder);
}

/** Makes one node's templates read another name. */
export function correctName(
  flow: FlowDocument,
  kinds: Kinds,
  id: string,
  name: string,
  meant: string,
): FlowDocument {
  return renameReads(flow, kinds, (read) =>
    read.node.id === id && read.name === name && !read.binder ? meant : undefined,
  );
}
