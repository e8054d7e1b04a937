import { expect, it } from "vitest";
import { fixFor } from "./fixes";
import { chain, drop, kinds, triage, wires } from "./flows.fixture";
import { type FlowDocument, getNode } from "./model";
import { setSettings } from "./settings";

function fix(flow: FlowDocument, code: string, node: string, correction?: { name: string; meant: string }) {
  const found = fixFor(flow, kinds, { code, node, correction, severity: "error", message: "" });
  return found && { label: found.label, flow: found.fixed() };
}

function cut(flow: FlowDocument, from: string, to: string): FlowDocument {
  return { ...flow, edges: flow.edges.filter((edge) => edge.from !== from || edge.to !== to) };
}

it.each([
  [chain, "text", "text_2", "body_not_connected", "text_2", "Wire Text 2 after Text"],
  [chain, "text", "text_2", "no_back_edge", "text", "Wire Text 2 after Text"],
  [chain, "loop", "text", "body_not_connected", "text", "Wire Text first in Loop"],
  [chain, "text_3", "loop", "no_back_edge", "text_3", "Wire it back to the loop"],
  [triage, "branch", "text_2", "body_not_connected", "text_2", "Wire Text 2 after Branch (false)"],
  [triage, "start", "loop", "unreachable", "loop", "Wire Loop after Start"],
])("puts back a missing wire (%#)", (make, from, to, code, node, label) => {
  const fixed = fix(cut(make(), from, to), code, node);
  expect([fixed.label, wires(fixed.flow)]).toEqual([label, wires(make())]);
});

it("wires a parked step in before Output", () => {
  const parked = drop(triage(), "template", { x: 2000, y: -500 });
  expect(wires(fix(parked, "unreachable", "text_3").flow)).toEqual(
    expect.arrayContaining(["loop.after>text_3", "text_3>output"]),
  );
});

it("deletes only the wire that crosses a loop's border", () => {
  const flow = { ...triage(), edges: [...triage().edges, { from: "model", to: "output" }] };
  expect(wires(fix(flow, "crosses_loop", "model").flow)).toEqual(wires(triage()));
});

it("corrects a name in the one step that the problem is about", () => {
  const misspelt = ["text", "text_2"].reduce(
    (flow, id) => setSettings(flow, kinds, id, { text: "modl {{ modl.a }}" }),
    triage(),
  );
  const { flow } = fix(misspelt, "unknown_reference", "text", { name: "modl", meant: "model" });
  expect(["text", "text_2"].map((id) => getNode(flow, id).config.text)).toEqual([
    "modl {{ model.a }}",
    "modl {{ modl.a }}",
  ]);
  expect(fix(misspelt, "unknown_reference", "text")).toBeUndefined();
});

it.each([
  ["missing_source", "loop", "loop", { items: undefined }, { items: "{{ rows }}" }],
  ["unknown_reference", "loop", "loop", { items: "{{ deleted }}" }, { items: "{{ rows }}" }],
  ["parallel_accumulation", "text", "loop", { concurrency: 8 }, { concurrency: 1 }],
  ["body_reference", "output", "output", { value: "{{ text }}" }, { value: "{{ loop }}" }],
])("fixes %s by a setting", (code, node, changed, broken, fixed) => {
  const { flow } = fix(setSettings(triage(), kinds, changed, broken), code, node);
  expect(getNode(flow, changed).config).toMatchObject(fixed);
});
