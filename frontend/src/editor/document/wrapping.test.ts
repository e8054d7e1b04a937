import { expect, it } from "vitest";
import { below, centre, chain, drop, kinds, onlyStart, triage, wires } from "./flows.fixture";
import { boxOf, end } from "./geometry";
import { setCollapsed } from "./loops";
import { type FlowDocument, getNode, idsOf, nodesIn } from "./model";
import { newNode } from "./nodes";
import { unwrap, wrap, wrapRefusal } from "./wrapping";

function wrapped(flow: FlowDocument, ...ids: string[]): FlowDocument {
  expect(wrapRefusal(flow, kinds, ids)).toBeUndefined();
  return wrap(flow, kinds, ids, newNode(flow, kinds.get("loop")));
}

function straight(): FlowDocument {
  let flow = drop(onlyStart, "llm", below(onlyStart, "start"));
  flow = drop(flow, "template", below(flow, "model"));
  return drop(flow, "output", below(flow, "text"));
}

it("wraps all but Start and Output, links the list, and has Output give the loop's results", () => {
  const flow = wrapped(straight(), ...idsOf(straight().nodes));
  expect(wires(flow)).toEqual([
    "loop.after>output",
    "loop.body>model",
    "model>text",
    "start>loop",
    "text>loop",
  ]);
  expect(getNode(flow, "loop").config).toMatchObject({ mode: "linked", items: "{{ rows }}" });
  expect(getNode(flow, "output").config).toEqual({ value: "{{ loop }}" });
  expect(centre(flow, "loop").x).toBe(centre(flow, "start").x);
  expect(centre(flow, "text").y).toBe(centre(flow, "model").y);
});

it("takes in the steps between those that were selected", () => {
  expect(idsOf(nodesIn(wrapped(chain(), "text", "text_3"), "loop_2"))).toEqual(["text", "text_2", "text_3"]);
});

it.each([
  [straight, ["model", "text"]],
  [triage, ["branch", "text", "text_2"]],
  [triage, ["text"]],
  [triage, ["loop"]],
])("unwraps to the wires and settings that it had before wrapping (%#)", (make, ids) => {
  const flow = wrapped(make(), ...ids);
  const back = unwrap(flow, kinds, getNode(flow, ids[0]).parent);
  expect(wires(back)).toEqual(wires(make()));
  expect(back.nodes.map(({ config }) => config)).toEqual(make().nodes.map(({ config }) => config));
});

it.each([
  [["start", "output"], "Select the steps to repeat"],
  [["text", "text_2"], "reached in different ways"],
  [["branch", "text"], "all the arms of Branch"],
  [["model", "branch"], "all the arms of Branch"],
])("refuses to wrap %j", (ids, reason) => {
  expect(wrapRefusal(triage(), kinds, ids)).toMatch(reason);
});

it("refuses a ninth loop around a step", () => {
  let flow = chain();
  for (let depth = 1; depth < 8; depth += 1) flow = wrapped(flow, "text");
  expect(wrapRefusal(flow, kinds, ["text"])).toMatch("8 deep");
});

it("closes the gap under a collapsed loop, and puts everything back when it is expanded", () => {
  const gap = (flow: FlowDocument) =>
    boxOf(getNode(flow, "output")).y - end(boxOf(getNode(flow, "loop")), "y");
  const closed = setCollapsed(triage(), kinds, "loop", true);
  expect(gap(closed)).toBe(gap(triage()));
  expect(centre(closed, "loop").x).toBe(centre(triage(), "loop").x);
  expect(setCollapsed(closed, kinds, "loop", false)).toEqual(triage());
});

it("expands a collapsed loop that a step is dropped on, and adds it last", () => {
  const closed = setCollapsed(chain(), kinds, "loop", true);
  const flow = drop(closed, "llm", centre(closed, "loop"));
  expect(getNode(flow, "loop").collapsed).toBeUndefined();
  expect(wires(flow)).toEqual(expect.arrayContaining(["text_3>model", "model>loop"]));
});
