// Random flows are edited, and run on the real engine before and after. Each model step's prompt quotes a few of the
// values in its scope, so the prompts that the model receives show what every step read.
import fc from "fast-check";
import { expect, it } from "vitest";
import { withKey } from "../../api/json";
import { clipOf } from "./clips";
import { outgoing } from "./edges";
import { compute } from "./engine.fixture";
import { fieldRefusal, renameField } from "./fieldRenaming";
import { kinds } from "./flows.fixture";
import { inputsOf } from "./inputs";
import { type FlowDocument, type FlowNode, isLoop, nodesIn, updateNode } from "./model";
import { elementOf, variablesOf } from "./names";
import { newNode } from "./nodes";
import { openDocument } from "./open";
import { paste, pasteRefusal } from "./pasting";
import { placementAfter } from "./placement";
import * as renaming from "./renaming";
import { wrap, wrapRefusal } from "./wrapping";

type Shape = "text" | Shape[] | { [key: string]: Shape };
type Scope = Record<string, Shape>;
type Pick = <T>(from: T[]) => T;

const FLOWS = 30 * Number(process.env.FUZZ_EFFORT ?? 1);
const ANSWER = { topic: "text", x: "text" } as const;
const SCHEMA = {
  type: "object",
  properties: { topic: { type: "string" }, x: { type: "string" } },
  required: ["topic", "x"],
};
const INPUTS = {
  rows: {
    type: "list",
    default: [
      { topic: "t1", x: "x1" },
      { topic: "t2", x: "x2" },
    ],
  },
  words: { type: "list", default: ["w1", "w2"] },
  codes: { type: "list", default: [{ code: "k", label: "known" }] },
  y: { type: "text", default: "given" },
};
/** The title of a loop whose items are no objects, which the editor learns from the server. */
const PLAIN = "Plain items";
// Few, and mostly in use already, so that names collide.
const NEW_NAMES = [
  "fresh",
  "fresh",
  "item",
  "row",
  "x",
  "y",
  "kept",
  "topic",
  "output",
  "s1",
  "loop_index",
  "my key",
];

/** An expression for one text within a value, in any of the ways to reach it. */
function leaf(pick: Pick, expression: string, shape: Shape): string {
  if (shape === "text") return expression;
  if (!Array.isArray(shape)) {
    const key = pick(Object.keys(shape));
    const ways = [`.${key}`, `["${key}"]`, `.${key.toUpperCase()}`];
    return leaf(pick, expression + pick(ways), shape[key]);
  }
  const [entry] = shape;
  if (entry !== "text" && !Array.isArray(entry) && pick([true, false])) {
    const key = pick(Object.keys(entry));
    return leaf(pick, `(${expression} | selectattr("${key}", "defined") | map(attribute="${key}"))`, [
      entry[key],
    ]);
  }
  return leaf(pick, pick([`${expression}[0]`, `(${expression} | last)`, `(${expression} + [])[-1]`]), entry);
}

const isRow = (shape: Shape) => shape !== "text" && !Array.isArray(shape);

/** The keys that lead to each text and each list in a row. */
function columnsIn(shape: Shape): [string[], Shape][] {
  if (!isRow(shape)) return [[[], shape]];
  return Object.entries(shape).flatMap(([key, inner]) =>
    columnsIn(inner).map(([path, cell]) => [[key, ...path], cell]),
  );
}

/** Without a `cell` the column goes, and so does an object that held nothing else. */
function withColumn(row: Shape, [key, ...rest]: string[], cell?: Shape): Shape {
  const inner = rest.length ? withColumn(row[key], rest, cell) : cell;
  return withKey(row, key, inner && isRow(inner) && !Object.keys(inner).length ? undefined : inner);
}

function randomFlow(pick: Pick): FlowDocument {
  const flow = {
    format: 1,
    nodes: [{ id: "start", kind: "start", config: { inputs: INPUTS } }],
    edges: [],
  } as FlowDocument;
  const read = (scope: Scope) => {
    const name = pick(Object.keys(scope));
    return `{{ ${leaf(pick, name, scope[name])} }}`;
  };

  function model(node: FlowNode, scope: Scope): Shape {
    const prompt = `${node.id}: ${read(scope)} ${read(scope)} ${read(scope)} ${"item" in scope ? read({ item: scope.item }) : ""}`;
    const guardrail = `{{ output.topic ~ ${read(scope).slice(2, -2)} != "" }}`;
    Object.assign(node, { kind: "llm", config: { prompt, schema: SCHEMA }, guardrail, max_retries: 0 });
    if (pick([true, false, false, false]))
      Object.assign(node, {
        guardrail: "{{ false }}",
        fallback: { topic: read(scope), x: `${read(scope)}?` },
      });
    if (pick([true, false, false])) [node.output_variable, scope.kept] = ["kept", ANSWER];
    return ANSWER;
  }

  function set(node: FlowNode, scope: Scope): Shape {
    const [name, whole] = [pick(["x", "y"]), pick(Object.keys(scope))];
    const box = `box_${node.id}`;
    const written: Scope = { [name]: "text", [box]: { inner: scope[whole] } };
    const boxed = pick([{ inner: `{{ ${whole} }}` }, `{{ {"inner": ${whole}} }}`]);
    Object.assign(node, { kind: "set", config: { values: { [name]: `${read(scope)}!`, [box]: boxed } } });
    Object.assign(scope, written);
    return written;
  }

  /** Mostly the latest, so that rows pass through several steps. */
  function listIn(scope: Scope): string {
    const lists = Object.keys(scope).filter((name) => Array.isArray(scope[name]));
    return pick([pick(lists), lists.at(-1)]);
  }

  function list(node: FlowNode, scope: Scope): Shape {
    const source = listIn(scope);
    const [row] = scope[source];
    const key = `${leaf(pick, "item", row)} ~ ${read({ ...scope, item: row }).slice(2, -2)}`;
    const ways: [string, object, Shape][] = [
      ["filter", { if: `{{ ${key} != "" }}` }, row],
      [pick(["sort", "dedupe"]), { by: [`{{ "k" ~ ${key} }}`, "{{ 1 }}"] }, row],
      ["group", { by: `{{ ${key} }}` }, { key: "text", items: [row] }],
    ];
    if (isRow(row) && !("label" in row)) {
      const settings = { by: `{{ ("k" ~ ${key})[0] }}`, table: "{{ codes }}", table_by: "{{ item.code }}" };
      ways.push(["lookup", settings, { ...row, label: "text" }]);
    }
    for (const [path, cell] of isRow(row) ? [pick(columnsIn(row)), pick(columnsIn(row))] : []) {
      // The rows made from a group do not repeat its `items`.
      if ("items" in row && path[0] !== "items") continue;
      const [field, parent] = [path.join("."), withColumn(row, path)];
      if (cell === "text") ways.push(["split", { field, size: 1000 }, row]);
      else if (!isRow(cell[0])) ways.push(["flatten", { field }, withColumn(row, path, cell[0])]);
      else if (Object.keys(cell[0]).every((name) => !(name in parent)))
        ways.push(["flatten", { field }, { ...parent, ...cell[0] }]);
    }
    const [kind, settings, given] = pick(ways);
    Object.assign(node, { kind, config: { items: `{{ ${source} }}`, ...settings } });
    return [given];
  }

  function loop(node: FlowNode, scope: Scope, depth: number): Shape {
    const source = listIn(scope);
    const [item] = scope[source];
    const [element, collect] = [
      pick(["item", "item", "row", undefined]),
      pick(["row", "row", "row", "name", "position", "last"]),
    ];
    const mode = element
      ? { mode: "linked", items: `{{ ${source} }}`, loop_var: element }
      : { mode: "count", count: 2 };
    Object.assign(node, { kind: "loop", config: { ...mode, collect } });
    const inner: Scope = {
      ...scope,
      loop_index: "text",
      loop_total: "text",
      ...(element && { [element]: item }),
    };
    const body = steps({ from: node.id, port: "body" }, node.id, inner, pick([1, 2, 3]), depth + 1);
    const [last, lastShape] = body.at(-1);
    flow.edges.push({ from: last.id, ...(isLoop(last) && { port: "after" }), to: node.id });
    if (pick([true, false])) node.config.until = `{{ ${read(inner).slice(2, -2)} == "never" }}`;
    if (pick([true, false, false])) scope.loop_outputs = [lastShape];
    else delete scope.loop_outputs;
    if (collect === "row") {
      if (!isRow(item)) node.title = PLAIN;
      const own = !element ? {} : isRow(item) ? item : { [element]: item };
      return [{ ...own, ...Object.fromEntries(body.map(([{ id }, shape]) => [id, shape])) }];
    }
    if (body.length === 1 || collect === "last") return [lastShape];
    return [
      Object.fromEntries(body.map(([{ id }, shape], place) => [collect === "name" ? id : place, shape])),
    ];
  }

  function steps(
    exit,
    parent: string | undefined,
    scope: Scope,
    count: number,
    depth: number,
  ): [FlowNode, Shape][] {
    return Array.from({ length: count }, () => {
      const node = { id: `s${flow.nodes.length}`, kind: "", parent };
      flow.nodes.push(node);
      flow.edges.push({ ...exit, to: node.id });
      const make = pick(depth < 2 ? [model, model, set, loop, loop, list, list] : [model, model, set, list]);
      scope[node.id] = make(node, scope, depth);
      exit = { from: node.id, ...(isLoop(node) && { port: "after" }) };
      return [node, scope[node.id]];
    });
  }

  steps({ from: "start" }, undefined, { words: ["text"], rows: [ANSWER], y: "text" }, 5, 0);
  return openDocument(flow, kinds).flow;
}

/** Each gives the edited flow, or nothing if the editor refuses. */
const EDITS: Record<string, (flow: FlowDocument, pick: Pick) => FlowDocument | undefined> = {
  step(flow, pick) {
    const [{ id }, to] = [pick(flow.nodes), pick(NEW_NAMES)];
    return renaming.nodeRefusal(flow, kinds, id, to) ? undefined : renaming.renameNode(flow, kinds, id, to);
  },
  input(flow, pick) {
    const [from, to] = [pick(Object.keys(inputsOf(flow))), pick(NEW_NAMES)];
    return renaming.inputRefusal(flow, kinds, from, to)
      ? undefined
      : renaming.renameVariable(flow, kinds, from, to);
  },
  variable(flow, pick) {
    const [from, to] = [pick(flow.nodes.flatMap(variablesOf)), pick(NEW_NAMES)];
    return !from || renaming.inputRefusal(flow, kinds, from, to)
      ? undefined
      : renaming.renameVariable(flow, kinds, from, to);
  },
  element(flow, pick) {
    const [loop, to] = [pick(flow.nodes.filter(elementOf)), pick(NEW_NAMES)];
    return !loop || renaming.elementRefusal(flow, kinds, loop.id, to)
      ? undefined
      : renaming.renameElement(flow, kinds, loop.id, to, loop.title === PLAIN);
  },
  field(flow, pick) {
    const [node, from, to] = [
      pick(flow.nodes.filter(({ kind }) => kind === "llm")),
      pick(["topic", "x"]),
      pick(NEW_NAMES),
    ];
    return !node || fieldRefusal(flow, kinds, node.id, from, to)
      ? undefined
      : renameField(flow, kinds, node.id, from, to);
  },
  wrap(flow, pick) {
    const first = pick(flow.nodes.slice(1));
    const ids = [first.id, pick(nodesIn(flow, first.parent)).id];
    if (wrapRefusal(flow, kinds, ids)) return undefined;
    const loop = newNode(flow, kinds.get("loop"));
    const once = (node: FlowNode) => ({
      ...node,
      config: { ...node.config, mode: "linked", items: [{ topic: "new", x: "new" }] },
    });
    const wrapped = updateNode(wrap(flow, kinds, ids, loop), loop.id, once);
    return renaming.wrappedRefusal(flow, wrapped, kinds) ? undefined : wrapped;
  },
  paste(flow, pick) {
    const first = pick(flow.nodes.slice(1));
    const clip = clipOf(flow, [first.id]);
    const marked = (node: FlowNode) =>
      node.kind === "llm"
        ? { ...node, config: { ...node.config, prompt: `copy ${node.config.prompt}` } }
        : node;
    // Not at the end of a body, where it would be the step that "the last step" means.
    const later = flow.nodes.slice(flow.nodes.indexOf(first));
    const after = pick(later.filter(({ id, parent }) => outgoing(flow, id).every(({ to }) => to !== parent)));
    if (!after || pasteRefusal(flow, kinds, clip, after.parent)) return undefined;
    const pasted = paste(
      flow,
      kinds,
      { ...clip, nodes: clip.nodes.map(marked) },
      placementAfter(flow, kinds, after),
    );
    return renaming.resultsRefusal(flow, pasted, kinds) ? undefined : pasted;
  },
};

/** The renames are made one after the other, since the time goes into running each flow. */
const SERIES = [["step", "input", "variable", "element", "field"], ["wrap"], ["paste"]];

it("changes nothing that a flow computes by a rename, a wrap or a paste", { timeout: FLOWS * 15_000 }, () => {
  const draws = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed: 20_260_101, numRuns: FLOWS });
  const flows = draws.map((stream) => {
    const pick: Pick = (from) => from[stream.next().value % from.length];
    const flow = randomFlow(pick);
    const edits = SERIES.map((series) => {
      let edited = flow;
      const made = series.filter((name) => {
        const next = [1, 2, 3, 4].reduce((found) => found ?? EDITS[name](edited, pick), undefined);
        edited = next ?? edited;
        return next;
      });
      return { made, edited };
    });
    return { flow, edits: edits.filter(({ made }) => made.length) };
  });
  const results = compute(flows.flatMap(({ flow, edits }) => [flow, ...edits.map(({ edited }) => edited)]));

  const alike = Object.fromEntries(Object.keys(EDITS).map((name) => [name, 0]));
  for (const { flow, edits } of flows) {
    const before = results.shift();
    expect(before, JSON.stringify(flow)).toMatchObject({
      status: expect.stringMatching(/succeeded|partial/),
    });
    for (const { made, edited } of edits) {
      const { status, error, prompts } = results.shift();
      // A later step cannot read a wrapped one. The editor shows that problem, and the flow does not run.
      if (made[0] === "wrap" && status === "refused" && error.includes("lives inside")) continue;
      // A copy may land where the values that it reads are not.
      if (made[0] === "paste" && /"s\d+_\d+" (reads|failed)/.test(error)) continue;
      const after = { status, error, prompts: prompts.filter((prompt) => !prompt.startsWith("copy")) };
      expect.soft(after, `${made}: ${JSON.stringify([flow, edited])}`).toEqual({
        status: before.status,
        error: before.error,
        prompts: before.prompts,
      });
      for (const name of made) alike[name] += 1;
    }
  }
  for (const [name, count] of Object.entries(alike)) expect(count, name).toBeGreaterThanOrEqual(FLOWS / 5);
});
