// Every rename rewrites what reads the name, so that the flow computes what it did.

import { asObject, isObject, type Json, type JsonObject, withKey, withKeyRenamed } from "../../api/json";
import { isName } from "./expressions";
import { inputsOf, setInputs } from "./inputs";
import { isSameKey } from "./keyPaths";
import {
  collectsByName,
  columnsRead,
  entryKeys,
  lostReader,
  partsOf,
  passingWhole,
  renameKeys,
  writersSeen,
} from "./keyRenaming";
import {
  enclosingLoops,
  type FlowDocument,
  type FlowNode,
  findNode,
  getNode,
  idsOf,
  isLoop,
  type Kinds,
  titleOf,
  updateNode,
} from "./model";
import {
  elementOf,
  flowNames,
  ITEM,
  isRead,
  LOOP_RESULTS,
  nameRefusal,
  numbered,
  type Read,
  readsIn,
  renameReads,
  spellingRefusal,
  stemOf,
  takenNames,
  variablesOf,
} from "./names";

/** Old names, and the new name of each. */
type Renames = ReadonlyMap<string, string>;

export function withSetting(node: FlowNode, key: string, value: Json | undefined): FlowNode {
  return { ...node, config: withKey(node.config ?? {}, key, value) };
}

/**
 * A fallback and the answers of a step's examples have the keys of its output. With `table`, the key is a column in the
 * rows of that field.
 */
export function withOutputKey(node: FlowNode, from: string, to: string, table?: string): FlowNode {
  const renamed = (value: Json) => (isObject(value) ? withKeyRenamed(value, from, to) : value);
  const inOutput = (output: Json): Json => {
    if (table === undefined || !isObject(output)) return renamed(output);
    const rows = output[table];
    return Array.isArray(rows) ? { ...output, [table]: rows.map(renamed) } : output;
  };
  const inExample = (each: Json) =>
    isObject(each) && isObject(each.answer) ? { ...each, answer: inOutput(each.answer) } : each;
  const [{ fallback }, examples] = [node, node.config?.examples];
  const changed = isObject(fallback) ? { ...node, fallback: inOutput(fallback) } : node;
  return Array.isArray(examples) ? withSetting(changed, "examples", examples.map(inExample)) : changed;
}

export function propertiesOf(schema: Json | undefined): JsonObject {
  return asObject(asObject(schema).properties);
}

/** A step's answer fields, or the columns of a Table among them. */
export function answerFieldsOf(flow: FlowDocument, owner: string): string[] {
  const { id, table } = partsOf(owner);
  const fields = propertiesOf(getNode(flow, id).config?.schema);
  return Object.keys(table === undefined ? fields : propertiesOf(asObject(fields[table]).items));
}

/** The keys of the object that a step makes, where the document decides them. */
function keysOf(flow: FlowDocument, owner: string): string[] {
  const node = getNode(flow, partsOf(owner).id);
  if (node.kind === "set") return Object.keys(asObject(node.config?.values));
  return node.kind === "loop" ? [...(entryKeys(flow, node)?.values() ?? [])] : answerFieldsOf(flow, owner);
}

/** The one of a step's keys that a template means by this spelling. */
export function keyMeant(flow: FlowDocument, owner: string, written: string): string | undefined {
  const keys = keysOf(flow, owner);
  return keys.includes(written) ? written : keys.find((key) => isSameKey(key, written));
}

function renameKeysOf(flow: FlowDocument, kinds: Kinds, owners: string[], renames: Renames): FlowDocument {
  return renameKeys(flow, kinds, owners, (found, written) =>
    found.map((owner) => renames.get(keyMeant(flow, owner, written) ?? "")).find(Boolean),
  );
}

/** Names that a new one must keep clear of: a template that reads an unknown name must not begin to read it. */
function namesInUse(kinds: Kinds, ...flows: FlowDocument[]): Set<string> {
  return new Set(
    flows.flatMap((flow) => [...takenNames(flow), ...readsIn(flow, kinds).map(({ name }) => name)]),
  );
}

export function freeName(flow: FlowDocument, kinds: Kinds, stem: string): string {
  return numbered(stem, namesInUse(kinds, flow));
}

/** Refuses a rename after which a template would read something else by the new name. */
function captureRefusal(
  before: FlowDocument,
  after: FlowDocument,
  kinds: Kinds,
  name: string,
): string | undefined {
  const [reads, known] = [readsIn(before, kinds), new Set(flowNames(before))];
  const place = (flow: FlowDocument, read?: Read) => read?.binder && flow.nodes.indexOf(read.binder);
  const captured = readsIn(after, kinds).find((read, index) => {
    const earlier = reads[index];
    const hadMeaning = earlier && (earlier.binder || known.has(earlier.name));
    return hadMeaning && place(before, earlier) !== place(after, read);
  });
  return captured && `“${name}” means something else in ${titleOf(captured.node)}. Choose another name.`;
}

/** A column's name in a row that has the `taken` ones too. As on the server, it then gets a number. */
export function nameBeside(column: string, taken: string[]): string {
  return taken.includes(column) ? numbered(column, new Set(taken)) : column;
}

/** `columns` are those of the item in the loop around the steps, as far as they are known. */
export function renameNodes(
  flow: FlowDocument,
  kinds: Kinds,
  renames: Renames,
  columns: string[] = [],
): FlowDocument {
  const loops = new Set([...renames.keys()].flatMap((id) => getNode(flow, id).parent ?? []));
  const byName = [...loops].filter((id) => collectsByName(getNode(flow, id)));
  const byRow = byName.filter((id) => getNode(flow, id).config?.collect === "row");
  // A column that had given way to a step gets its name back.
  const freed = new Map(
    columns.filter((name) => renames.has(name)).map((name) => [nameBeside(name, columns), name]),
  );
  const keyed = renameKeys(flow, kinds, byName, (found, written) =>
    found
      .map(
        (loop) =>
          renames.get(keyMeant(flow, loop, written) ?? "") ??
          (byRow.includes(loop) ? freed.get(written) : undefined),
      )
      .find(Boolean),
  );
  const { nodes, edges } = renameReads(keyed, kinds, ({ name, binder }) =>
    binder ? undefined : renames.get(name),
  );
  const renamed = (id: string) => renames.get(id) ?? id;
  return {
    ...flow,
    nodes: nodes.map((node) =>
      withKey({ ...node, id: renamed(node.id) }, "parent", node.parent && renamed(node.parent)),
    ),
    edges: edges.map((edge) => ({ ...edge, from: renamed(edge.from), to: renamed(edge.to) })),
  };
}

export function renameNode(
  flow: FlowDocument,
  kinds: Kinds,
  from: string,
  to: string,
  columns?: string[],
): FlowDocument {
  return renameNodes(flow, kinds, new Map([[from, to]]), columns);
}

export function nodeRefusal(
  flow: FlowDocument,
  kinds: Kinds,
  from: string,
  to: string,
  columns: string[] = [],
): string | undefined {
  const loop = findNode(flow, getNode(flow, from).parent);
  const isColumn =
    loop?.config?.collect === "row" &&
    (columns.length
      ? columns.includes(to)
      : columnsRead(flow, kinds, [loop]).some((key) => isSameKey(key, to)));
  return (
    nameRefusal(flow, to) ??
    (isColumn
      ? `The rows of ${titleOf(loop)} have a column called “${to}”. Choose another name.`
      : undefined) ??
    captureRefusal(flow, renameNode(flow, kinds, from, to), kinds, to)
  );
}

/** A write to the name of a loop's element is dropped, and so is no write of the variable. */
export function writersOf(flow: FlowDocument, name: string): FlowNode[] {
  const isDropped = (node: FlowNode) => enclosingLoops(flow, node).some((loop) => elementOf(loop) === name);
  return flow.nodes.filter((node) => variablesOf(node).includes(name) && !isDropped(node));
}

/** Makes these steps write another variable. A Set variable's output holds it too, and its readers follow. */
export function renameWrites(
  flow: FlowDocument,
  kinds: Kinds,
  writers: string[],
  from: string,
  to: string,
): FlowDocument {
  const setters = writers.filter((id) => getNode(flow, id).kind === "set");
  const rewritten = renameKeysOf(flow, kinds, setters, new Map([[from, to]]));
  const renamed = (node: FlowNode) => {
    const stored = node.output_variable === from ? { ...node, output_variable: to } : node;
    return node.kind === "set"
      ? withSetting(
          withOutputKey(stored, from, to),
          "values",
          withKeyRenamed(asObject(node.config?.values), from, to),
        )
      : stored;
  };
  return {
    ...flow,
    nodes: rewritten.nodes.map((node) => (writers.includes(node.id) ? renamed(node) : node)),
  };
}

/** Everywhere: in every step that writes it, and as an input, which is a variable from the start. */
export function renameVariable(flow: FlowDocument, kinds: Kinds, from: string, to: string): FlowDocument {
  const written = renameWrites(flow, kinds, idsOf(writersOf(flow, from)), from, to);
  const read = renameReads(written, kinds, ({ name, binder }) => (name === from && !binder ? to : undefined));
  return Object.hasOwn(inputsOf(flow), from)
    ? setInputs(read, withKeyRenamed(inputsOf(flow), from, to))
    : read;
}

export function inputRefusal(flow: FlowDocument, kinds: Kinds, from: string, to: string): string | undefined {
  return nameRefusal(flow, to) ?? captureRefusal(flow, renameVariable(flow, kinds, from, to), kinds, to);
}

/** Whether the flow has this input or variable, which a step may write too. */
function isVariable(flow: FlowDocument, name: string): boolean {
  return flowNames(flow).includes(name) && !findNode(flow, name);
}

/** `from` is what the step writes so far. While nothing reads that, the step may take up a variable that exists. */
export function variableRefusal(
  flow: FlowDocument,
  kinds: Kinds,
  node: FlowNode,
  from: string | undefined,
  to: string,
) {
  if (variablesOf(node).includes(to)) return `“${to}” is there already.`;
  if (from === undefined || !isRead(flow, kinds, from)) {
    const isElement = enclosingLoops(flow, node).some((loop) => elementOf(loop) === to);
    return isVariable(flow, to) && !isElement ? undefined : nameRefusal(flow, to);
  }
  if (Object.hasOwn(inputsOf(flow), from)) {
    return `“${from}” is an input. Rename it in Start, or remove it here and add another.`;
  }
  return inputRefusal(flow, kinds, from, to);
}

/** `isPlain` says that the items are no objects. In collected rows they are then the column of the element's name. */
export function renameElement(
  flow: FlowDocument,
  kinds: Kinds,
  id: string,
  to: string,
  isPlain = false,
): FlowDocument {
  const from = elementOf(getNode(flow, id)) ?? "";
  const owners = isPlain && getNode(flow, id).config?.collect === "row" ? [id] : [];
  const keyed = renameKeys(flow, kinds, owners, (_, key) => (isSameKey(key, from) ? to : undefined));
  const read = renameReads(keyed, kinds, ({ name, binder }) =>
    name === from && binder?.id === id ? to : undefined,
  );
  return updateNode(read, id, (node) => withSetting(node, "loop_var", to === ITEM ? undefined : to));
}

export function elementRefusal(flow: FlowDocument, kinds: Kinds, id: string, to: string): string | undefined {
  if (flowNames(flow).includes(to)) return `Something else in this flow is called “${to}”.`;
  return (
    (to === ITEM ? undefined : spellingRefusal(to)) ??
    captureRefusal(flow, renameElement(flow, kinds, id, to), kinds, to)
  );
}

/** Whether the name means anything where the node is. */
export function isNamedAround(flow: FlowDocument, node: FlowNode, name: string): boolean {
  return (
    flowNames(flow).includes(name) || enclosingLoops(flow, node).some((loop) => elementOf(loop) === name)
  );
}

/**
 * For a loop that is about to lose its element. Its readers must then be reported, and must not quietly read an outer
 * element of the same name.
 */
export function withOwnElement(flow: FlowDocument, kinds: Kinds, id: string): FlowDocument {
  const loop = getNode(flow, id);
  const name = elementOf(loop);
  return name && isNamedAround(flow, loop, name)
    ? renameElement(flow, kinds, id, freeName(flow, kinds, name))
    : flow;
}

/** For a loop that is about to gain an element: a name for it, if `item` would hide something that its body reads. */
export function elementNameFor(flow: FlowDocument, kinds: Kinds, id: string): string | undefined {
  const linked = updateNode(flow, id, (loop) => ({
    ...loop,
    config: { ...loop.config, mode: "linked", loop_var: ITEM },
  }));
  const counted = updateNode(flow, id, (loop) => withSetting(loop, "mode", "count"));
  return captureRefusal(counted, linked, kinds, ITEM) && freeName(flow, kinds, ITEM);
}

/** The Python steps and child flows that are given an owner's object whole, and may read this key of it. */
export function beyondRenaming(
  flow: FlowDocument,
  kinds: Kinds,
  owner: string | undefined,
  key: string,
): FlowNode[] {
  const hasKey =
    owner !== undefined && findNode(flow, partsOf(owner).id) && keysOf(flow, owner).includes(key);
  return hasKey ? passingWhole(flow, kinds, [owner], key) : [];
}

/**
 * Steps that are about to be pasted, with new ids and variables where the flow has theirs. They go on reading each
 * other. Steps that were cut from this flow keep their variables.
 */
export function withFreeNames(
  flow: FlowDocument,
  clip: FlowDocument,
  kinds: Kinds,
  wasCut: boolean,
): FlowDocument {
  const columns = wasCut ? [] : columnsRead(flow, kinds, flow.nodes.filter(isLoop));
  const inFlow = new Set([...takenNames(flow), ...columns]);
  const inUse = new Set([...namesInUse(kinds, flow, clip), ...columns]);
  const another = (name: string) => {
    const stem = isName(name) ? name.replace(/(?<=.)_\d+$/, "") : stemOf(name);
    const free = numbered(stem, inUse, `${stem}_2`);
    inUse.add(free);
    return free;
  };
  const ids = idsOf(clip.nodes).filter((id) => inFlow.has(id) || !isName(id));
  const variables = [...new Set(clip.nodes.flatMap(variablesOf))].filter(
    (name) => !wasCut && inFlow.has(name),
  );
  return variables.reduce(
    (guest, from) => {
      const to = another(from);
      const written = renameWrites(guest, kinds, idsOf(writersOf(guest, from)), from, to);
      // What is read before any of these steps writes it is still the flow's own variable.
      return renameReads(written, kinds, (read) =>
        read.name === from && !read.binder && writersSeen(written, read, to).length ? to : undefined,
      );
    },
    renameNodes(clip, kinds, new Map(ids.map((id) => [id, another(id)]))),
  );
}

/** Every loop sets `loop_outputs` and `loop_errors`, so a new one must not come between a loop and its reader. */
export function resultsRefusal(before: FlowDocument, after: FlowDocument, kinds: Kinds): string | undefined {
  const taken = readsIn(after, kinds).find((read) => {
    const node = findNode(before, read.node.id);
    if (!node || !LOOP_RESULTS.includes(read.name)) return false;
    const earlier = writersSeen(before, { ...read, node }, read.name);
    return earlier.length > 0 && writersSeen(after, read, read.name).some(({ id }) => !findNode(before, id));
  });
  return (
    taken &&
    `${titleOf(taken.node)} reads “${taken.name}”, which the new loop would replace. Store it with Set variable first, and read that.`
  );
}

/** For a flow after a wrap, which turns the results of the wrapped steps into a list. */
export function wrappedRefusal(before: FlowDocument, after: FlowDocument, kinds: Kinds): string | undefined {
  const reader = lostReader(before, after, kinds);
  return reader
    ? `${titleOf(reader)} reads these steps through the results of their loop, where the new loop would hide them. Take that out of ${titleOf(reader)} first.`
    : resultsRefusal(before, after, kinds);
}
