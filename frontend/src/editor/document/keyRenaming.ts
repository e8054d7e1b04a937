import { asText, isObject, type Json } from "../../api/json";
import { backEdgesOf, incoming, isEntry, isForward } from "./edges";
import { mapExpressions, soleExpression } from "./expressions";
import {
  ENTRY,
  entriesIn,
  followColumn,
  followKeys,
  isSameKey,
  type KeyPath,
  type KeyRenamer,
  under,
} from "./keyPaths";
import {
  type FlowDocument,
  type FlowNode,
  findNode,
  getNode,
  idsOf,
  isListStep,
  isLoop,
  type Kinds,
  nodesIn,
} from "./model";
import {
  binderOf,
  elementOf,
  isRowKey,
  isUntil,
  LOOP_RESULTS,
  localOf,
  mapTemplates,
  type Reader,
  variablesOf,
} from "./names";

/** The steps whose value of a variable a reader may get: the nearest writer on each way that leads to it. */
export function writersSeen(flow: FlowDocument, reader: Reader, name: string): FlowNode[] {
  const isLoopResult = LOOP_RESULTS.includes(name);
  const writers: FlowNode[] = [];
  // Places to go back from: where a step begins, where it ends, and where a loop's body begins or ends.
  const [starts, ends] = [new Set<string>(), new Set<string>()];
  const pending: (() => void)[] = [];
  const once = (seen: Set<string>, id: string, visit: (id: string) => void) => {
    if (!seen.has(id)) pending.push(() => visit(id));
    seen.add(id);
  };
  const fromBodyEnd = (loop: string) => {
    for (const edge of backEdgesOf(flow, loop)) once(ends, edge.from, fromEnd);
  };
  function fromStart(id: string) {
    for (const edge of incoming(flow, id)) {
      if (!isEntry(flow, edge)) once(ends, edge.from, fromEnd);
      else {
        once(starts, edge.from, fromStart);
        // An item sees what the one before it wrote, except the results of an inner loop.
        if (!isLoopResult) fromBodyEnd(edge.from);
      }
    }
  }
  function fromEnd(id: string) {
    const node = getNode(flow, id);
    if (isLoopResult ? isLoop(node) : variablesOf(node).includes(name)) writers.push(node);
    else {
      fromBodyEnd(id);
      once(starts, id, fromStart);
    }
  }
  if (isUntil(reader)) fromBodyEnd(reader.node.id);
  else once(starts, reader.node.id, fromStart);
  for (const visit of pending) visit();
  return writers;
}

// Follows objects from the steps that make them, through variables and loops, to the templates that read their keys.

/** A variable that a loop keeps wrapping in lists would otherwise have key paths without end. */
const MOST_PATHS = 200;
const LONGEST_PATH = 12;

/** In the server's order: each step after those that lead to it, and otherwise as the document lists them. */
function byPosition(flow: FlowDocument, loop: FlowNode): string[] {
  const waiting = new Set(idsOf(nodesIn(flow, loop.id)));
  const isReady = (id: string) =>
    !incoming(flow, id).some((edge) => isForward(flow, edge) && waiting.has(edge.from));
  return [...waiting].map((any) => {
    const id = [...waiting].find(isReady) ?? any;
    waiting.delete(id);
    return id;
  });
}

/** The key of each body step in an entry of the loop's results. None if an entry is one step's output itself. */
export function entryKeys(flow: FlowDocument, loop: FlowNode): Map<string, string> | undefined {
  const collect = loop.config?.collect;
  if (collect === "last" || (collect !== "row" && nodesIn(flow, loop.id).length < 2)) return undefined;
  return new Map(
    byPosition(flow, loop).map((id, position) => [id, collectsByName(loop) ? id : String(position)]),
  );
}

export function collectsByName({ config }: FlowNode): boolean {
  return config?.collect === "name" || config?.collect === "row";
}

const IN_TABLE = "\n";

/** Names the objects that have a step's answer fields, or with `table` the rows of that field. */
export function fieldsOwner(id: string, table?: string): string {
  return table === undefined ? id : `${id}${IN_TABLE}${table}`;
}

export function partsOf(owner: string): { id: string; table?: string } {
  const at = owner.indexOf(IN_TABLE);
  return at < 0 ? { id: owner } : { id: owner.slice(0, at), table: owner.slice(at + 1) };
}

/** An owner's object is its output, a row of a Table in that or, for a loop or a list step, an entry of its results. */
function follow(flow: FlowDocument, kinds: Kinds, owners: string[]) {
  const outputs = new Map<string, KeyPath[]>();
  const elements = new Map<string, KeyPath[]>();
  const variables = new Set([...flow.nodes.flatMap(variablesOf), ...LOOP_RESULTS]);
  const keysOf = new Map(flow.nodes.filter(isLoop).map((loop) => [loop, entryKeys(flow, loop)]));
  const ownersIn = new Map<string, string[]>();
  for (const owner of owners) {
    const { id } = partsOf(owner);
    ownersIn.set(id, [...(ownersIn.get(id) ?? []), owner]);
  }
  const outputOf = (id: string) => outputs.get(id) ?? [];
  const lastOf = (loop: FlowNode) => backEdgesOf(flow, loop.id).flatMap((edge) => outputOf(edge.from));

  function writtenBy(writer: FlowNode, name: string): KeyPath[] {
    if (name === writer.output_variable) return outputOf(writer.id);
    if (name === "loop_outputs") return under(ENTRY, lastOf(writer));
    if (name === "loop_errors") return under(ENTRY, under("item", elements.get(writer.id) ?? []));
    return outputOf(writer.id).flatMap(({ path: [key, ...path], ...object }) =>
      key === name ? { ...object, path } : [],
    );
  }

  const lookupFor = (reader: Reader) => (name: string) => {
    const binder = binderOf(flow, kinds, reader, name);
    if (binder === reader.node && reader.setting === "guardrail") return outputOf(binder.id);
    const local = binder === reader.node ? localOf(kinds, reader) : undefined;
    if (local?.name === name) return local.of ? entriesIn(settingOf(reader.node, local.of)) : [];
    if (binder === reader.node && isRowKey(reader)) return entriesIn(settingOf(binder, "items"));
    if (binder) return (elementOf(binder) === name && elements.get(binder.id)) || [];
    if (findNode(flow, name) || !variables.has(name)) return outputOf(name);
    return writersSeen(flow, reader, name).flatMap((writer) => writtenBy(writer, name));
  };

  function keyPathsIn(value: Json | undefined, reader: Reader): KeyPath[] {
    if (Array.isArray(value)) return value.flatMap((entry) => under(ENTRY, keyPathsIn(entry, reader)));
    if (isObject(value))
      return Object.entries(value).flatMap(([key, entry]) => under(key, keyPathsIn(entry, reader)));
    const expression = soleExpression(value);
    return expression ? followKeys(expression, lookupFor(reader), () => undefined).value : [];
  }
  const settingOf = (node: FlowNode, setting: string) =>
    keyPathsIn(node.config?.[setting], { node, setting });

  const rowsOf = (node: FlowNode, setting = "items") => entriesIn(settingOf(node, setting));

  /** A row of a list step's output. */
  function rowMadeBy(node: FlowNode): KeyPath[] {
    const row = rowsOf(node);
    if (node.kind === "lookup") return [...row, ...rowsOf(node, "table")];
    if (node.kind === "group")
      return [...under("key", settingOf(node, "by")), ...under("items", under(ENTRY, row))];
    if (node.kind !== "flatten") return row;
    const column = asText(node.config?.field);
    const entry = entriesIn(followColumn(column, row, () => undefined).value);
    // An entry that is an object gives its own columns, and any other stays where its list was.
    const inPlace = column.split(".").reduceRight((inner, key) => under(key, inner), entry);
    return column
      ? [...row, ...entry.map((each) => ({ ...each, isFlattened: !each.path.length })), ...inPlace]
      : entry;
  }

  /** An entry of a loop's results. */
  function entryMadeBy(loop: FlowNode, own: KeyPath[]): KeyPath[] {
    const keys = keysOf.get(loop);
    if (!keys) return lastOf(loop);
    const steps = [...keys].flatMap(([id, key]) => under(key, outputOf(id)));
    if (loop.config?.collect !== "row") return [...own, ...steps];
    const element = elements.get(loop.id) ?? [];
    const asColumn = element.filter(({ path }) => path[0] === ENTRY);
    return [
      ...own,
      ...steps,
      ...element.filter((each) => !asColumn.includes(each)),
      ...under(elementOf(loop) ?? "", asColumn),
    ];
  }

  function madeBy(node: FlowNode): KeyPath[] {
    const own = (ownersIn.get(node.id) ?? []).map((owner): KeyPath => {
      const { table } = partsOf(owner);
      return { owner, path: table === undefined ? [] : [table, ENTRY] };
    });
    if (node.kind === "set") return [...own, ...settingOf(node, "values")];
    // Text that holds JSON can be a loop's list, or be read by from_json.
    if (node.kind === "template") return settingOf(node, "text");
    if (isListStep(node)) return [...own, ...under(ENTRY, [...own, ...rowMadeBy(node)])];
    return isLoop(node) ? under(ENTRY, entryMadeBy(node, own)) : own;
  }

  function grows(known: Map<string, KeyPath[]>, id: string, found: KeyPath[]): boolean {
    const before = known.get(id) ?? [];
    const all = [...before, ...found.filter(({ path }) => path.length <= LONGEST_PATH)];
    const distinct = [...new Map(all.map((keyPath) => [JSON.stringify(keyPath), keyPath])).values()];
    known.set(id, distinct.slice(0, MOST_PATHS * owners.length));
    return known.get(id)?.length !== before.length;
  }

  for (let isGrowing = true; isGrowing; ) {
    isGrowing = false;
    for (const node of flow.nodes) {
      const list = isLoop(node) ? settingOf(node, "items") : [];
      if (grows(elements, node.id, node.config?.batch_size ? list : entriesIn(list))) isGrowing = true;
      const fallback = keyPathsIn(node.fallback as Json, { node, setting: "fallback", isPolicy: true });
      if (grows(outputs, node.id, [...madeBy(node), ...fallback])) isGrowing = true;
    }
  }
  return { lookupFor, settingOf, rowsOf };
}

/** Meets each read of a key of the owners' objects: in a template, or as the column that a list step takes apart. */
function mapKeys(
  flow: FlowDocument,
  kinds: Kinds,
  owners: string[],
  renamerFor: (reader: FlowNode) => KeyRenamer,
): FlowDocument {
  const { lookupFor, rowsOf } = follow(flow, kinds, owners);
  const { nodes } = mapTemplates(flow, kinds, (text, reader) =>
    mapExpressions(
      text,
      (expression) => followKeys(expression, lookupFor(reader), renamerFor(reader.node)).text,
    ),
  );
  const withColumn = (node: FlowNode) => {
    const [written, column] = [getNode(flow, node.id), node.config?.field];
    if (!isListStep(node) || typeof column !== "string") return node;
    const field = followColumn(column, rowsOf(written), renamerFor(written)).text;
    return field === column ? node : { ...node, config: { ...node.config, field } };
  };
  return { ...flow, nodes: nodes.map(withColumn) };
}

/** Rewrites the keys that templates read of the owners' objects. */
export function renameKeys(
  flow: FlowDocument,
  kinds: Kinds,
  owners: string[],
  rename: KeyRenamer,
): FlowDocument {
  return owners.length ? mapKeys(flow, kinds, owners, () => rename) : flow;
}

/** Each read of a key of these steps' objects, as the reading step and the object's owner. */
function keyReads(
  flow: FlowDocument,
  kinds: Kinds,
  owners: string[],
): { node: FlowNode; owner: string; key: string }[] {
  const reads: ReturnType<typeof keyReads> = [];
  mapKeys(
    flow,
    kinds,
    owners,
    (node) => (found, key) => void reads.push(...found.map((owner) => ({ node, owner, key }))),
  );
  return reads;
}

/** The items' columns that are read from the rows which these loops collect. A step with such an id would take its place. */
export function columnsRead(flow: FlowDocument, kinds: Kinds, loops: FlowNode[]): string[] {
  const owners = idsOf(loops.filter(({ config }) => config?.collect === "row"));
  const keys = owners.length ? keyReads(flow, kinds, owners).map(({ key }) => key) : [];
  return keys.filter((key) => !owners.includes(findNode(flow, key)?.parent ?? ""));
}

/**
 * A step that finds another's result among those of a loop, and would not after an edit that changes their shape. Under
 * `default` it would go on without a word.
 */
export function lostReader(before: FlowDocument, after: FlowDocument, kinds: Kinds): FlowNode | undefined {
  const found = (flow: FlowDocument) => {
    const counts = new Map<string, number>();
    for (const { node, owner, key } of keyReads(flow, kinds, idsOf(before.nodes))) {
      const maker = getNode(flow, owner);
      const keys = isLoop(maker) ? [...(entryKeys(flow, maker) ?? [])] : undefined;
      const step = keys?.find(([, its]) => isSameKey(its, key))?.[0];
      const read = step ?? (!keys || maker.config?.collect === "row" ? owner : undefined);
      if (read) counts.set(`${node.id} ${read}`, (counts.get(`${node.id} ${read}`) ?? 0) + 1);
    }
    return counts;
  };
  const left = found(after);
  const [lost] = [...found(before)].find(([read, count]) => (left.get(read) ?? 0) < count) ?? [];
  return findNode(before, lost?.split(" ")[0]);
}

/** The steps that hand these objects on whole, to code that no rename here can rewrite, and that may read the key. */
export function passingWhole(flow: FlowDocument, kinds: Kinds, owners: string[], key: string): FlowNode[] {
  const { settingOf } = follow(flow, kinds, owners);
  const mayRead = ({ kind, config }: FlowNode) =>
    kind === "subflow" ||
    (kind === "code" && [`"${key}"`, `'${key}'`].some((text) => String(config?.source).includes(text)));
  return flow.nodes.filter((node) => mayRead(node) && settingOf(node, "inputs").length > 0);
}

function loopsByPosition(flow: FlowDocument): FlowNode[] {
  return flow.nodes.filter((node) => isLoop(node) && (node.config?.collect ?? "position") === "position");
}

/** `keysOf` gives a loop's old keys, and the new key of each. */
function renameEntryKeys(
  flow: FlowDocument,
  kinds: Kinds,
  keysOf: (loop: FlowNode) => [string, string][],
): FlowDocument {
  const changes = new Map(loopsByPosition(flow).map((loop) => [loop.id, new Map(keysOf(loop))]));
  const changed = [...changes].flatMap(([id, keys]) => (keys.size ? id : []));
  return renameKeys(flow, kinds, changed, ([loop = ""], key) => changes.get(loop)?.get(key));
}

/**
 * Makes an edit that moves steps within loops, and has the readers of results by position follow. A step that has left
 * its loop is read by its id until it is back. That is reported as missing, where its number would mean another step.
 */
export function keepingPositions(
  before: FlowDocument,
  kinds: Kinds,
  edit: (flow: FlowDocument) => FlowDocument,
): FlowDocument {
  const after = edit(before);
  const prepared = renameEntryKeys(before, kinds, (loop) => {
    const now = entryKeys(after, loop);
    const moved = [...(entryKeys(before, loop) ?? [])].filter(([id, key]) => now?.get(id) !== key);
    return moved.map(([id, key]) => [key, now?.get(id) ?? id]);
  });
  const edited = prepared === before ? after : edit(prepared);
  return renameEntryKeys(edited, kinds, (loop) => {
    const earlier = entryKeys(before, loop);
    return [...(entryKeys(edited, loop) ?? [])].filter(([id]) => !earlier?.has(id));
  });
}
