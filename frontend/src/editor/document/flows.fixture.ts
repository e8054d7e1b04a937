import { loopAt, placementAt } from "./dropTargets";
import { boxOf, canvasBox, end, middle, minus } from "./geometry";
import { type FlowDocument, getNode, type KindRules, type Point } from "./model";
import { moveNodes, placementOfMove } from "./moving";
import { addNode, newNode } from "./nodes";

function kind(name: string, title: string, rules: Partial<KindRules> = {}): [string, KindRules] {
  const plain = { ports: [], ports_from: null, top_level_only: false, reads_secrets: false };
  return [name, { name, title, ...plain, initial: {}, settings: {}, ...rules }];
}

const TEMPLATE = { "x-fill": "text" };
const onRowsOf = (of: string) => ({ ...TEMPLATE, "x-local": { name: "item", of } });
const listKind = (name: string, properties: object) =>
  kind(name, name, { settings: { properties: { items: TEMPLATE, ...properties } } });

export const kinds = Object.assign(
  new Map([
    kind("start", "Start", { top_level_only: true }),
    kind("loop", "Loop", { ports: ["body", "after"], initial: { mode: "count", count: 3 } }),
    kind("llm", "Model", {
      initial: { share_identical: true },
      settings: { properties: { prompt: TEMPLATE, schema: { "x-fill": "choices", "x-widget": "schema" } } },
    }),
    kind("ask", "Ask", { ports_from: "exits", initial: { question: "", options: ["yes", "no"] } }),
    kind("branch", "Branch", { ports: ["true", "false"] }),
    kind("switch", "Switch", { ports: ["default"], ports_from: "cases", initial: { cases: ["a", "b"] } }),
    kind("template", "Text"),
    listKind("filter", { if: onRowsOf("items") }),
    ...["sort", "dedupe", "group"].map((name) => listKind(name, { by: onRowsOf("items") })),
    listKind("lookup", { by: onRowsOf("items"), table: TEMPLATE, table_by: onRowsOf("table") }),
    ...["flatten", "split"].map((name) => listKind(name, { field: {} })),
    kind("output", "Output", { top_level_only: true }),
  ]),
  { policies: { properties: { guardrail: TEMPLATE, output_file: TEMPLATE, fallback: TEMPLATE } } },
);

export const onlyStart: FlowDocument = {
  format: 1,
  nodes: [
    { id: "start", kind: "start", position: { x: 0, y: 0 }, config: { inputs: { rows: { type: "list" } } } },
  ],
  edges: [],
};

export function drop(flow: FlowDocument, name: string, at: Point): FlowDocument {
  const node = newNode(flow, kinds.get(name) as KindRules);
  const corner = { x: at.x - boxOf(node).width / 2, y: at.y - 30 };
  return addNode(flow, kinds, node, placementAt(flow, kinds, loopAt(flow, at), at), corner);
}

export function centre(flow: FlowDocument, id: string): Point {
  const box = canvasBox(flow, getNode(flow, id));
  return { x: middle(box, "x"), y: middle(box, "y") };
}

export function rightOf(flow: FlowDocument, id: string, lower = 0): Point {
  return { x: end(canvasBox(flow, getNode(flow, id)), "x") + 50, y: centre(flow, id).y + lower };
}

export function below(flow: FlowDocument, id: string): Point {
  return { x: centre(flow, id).x, y: end(canvasBox(flow, getNode(flow, id)), "y") + 90 };
}

/** Start, a loop (model, branch, two texts) and Output, built by dropping. */
export function triage(): FlowDocument {
  let flow = drop(onlyStart, "loop", below(onlyStart, "start"));
  flow = drop(flow, "output", below(flow, "loop"));
  flow = drop(flow, "llm", centre(flow, "loop"));
  flow = drop(flow, "branch", rightOf(flow, "model"));
  flow = drop(flow, "template", rightOf(flow, "branch", -40));
  return drop(flow, "template", rightOf(flow, "branch", 60));
}

/** Start, and a loop of three texts in a row. */
export function chain(): FlowDocument {
  let flow = drop(onlyStart, "loop", below(onlyStart, "start"));
  flow = drop(flow, "template", centre(flow, "loop"));
  flow = drop(flow, "template", rightOf(flow, "text"));
  return drop(flow, "template", rightOf(flow, "text_2"));
}

/** Drags by the middle of the first. */
export function move(flow: FlowDocument, held: string | [string, ...string[]], to: Point): FlowDocument {
  const ids: [string, ...string[]] = typeof held === "string" ? [held] : held;
  return moveNodes(flow, kinds, ids, minus(to, centre(flow, ids[0])), placementOfMove(flow, kinds, ids, to));
}

/** Each edge as "from.port>to", sorted. */
export function wires(flow: FlowDocument): string[] {
  return flow.edges
    .map(({ from, port, to }) => `${from}${port === undefined ? "" : `.${port}`}>${to}`)
    .sort();
}
