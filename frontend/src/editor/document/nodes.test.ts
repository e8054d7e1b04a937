import { describe, expect, it } from "vitest";
import { below, centre, chain, drop, kinds, move, onlyStart, rightOf, triage, wires } from "./flows.fixture";
import { boxOf, end } from "./geometry";
import { resizeLoop } from "./loops";
import { type FlowDocument, findNode, getNode, type KindRules, updateNode } from "./model";
import { addNode, newNode, removeNode } from "./nodes";
import { placementBySelection, placementRefusal } from "./placement";

function addAfter(flow: FlowDocument, kind: string, selected?: string): FlowDocument {
  const node = newNode(flow, kinds.get(kind) as KindRules);
  const fits = (parent?: string) => !placementRefusal(flow, kinds, node, parent);
  return addNode(flow, kinds, node, placementBySelection(flow, kinds, fits, findNode(flow, selected)));
}

describe("dropping a step", () => {
  it("builds a loop with two arms without a wire being drawn", () => {
    expect(wires(triage())).toEqual([
      "branch.false>text_2",
      "branch.true>text",
      "loop.after>output",
      "loop.body>model",
      "model>branch",
      "start>loop",
      "text>loop",
      "text_2>loop",
    ]);
  });

  it("has a Model step share identical prompts, unless it is in a Count loop", () => {
    const linked = drop(onlyStart, "loop", below(onlyStart, "start"));
    const counted = updateNode(linked, "loop", (loop) => ({ ...loop, config: { mode: "count", count: 3 } }));
    const added = (flow: FlowDocument) => getNode(drop(flow, "llm", centre(flow, "loop")), "model").config;
    expect([added(linked), added(counted)]).toEqual([{ share_identical: true }, {}]);
  });

  it("links a new loop to the nearest list, and has Output read the step before it", () => {
    expect(getNode(triage(), "loop").config).toMatchObject({ mode: "linked", items: "{{ rows }}" });
    expect(getNode(triage(), "output").config).toEqual({ value: "{{ loop }}" });
  });

  it("does not link an inner loop to the list that the outer one goes through", () => {
    const flow = drop(triage(), "loop", rightOf(triage(), "text"));
    expect(getNode(flow, "loop_2")).toMatchObject({ parent: "loop", config: { mode: "count" } });
  });

  it("splices it into the wire that it lands on", () => {
    const flow = drop(triage(), "template", {
      ...rightOf(triage(), "model"),
      x: rightOf(triage(), "model").x - 20,
    });
    expect(wires(flow)).toEqual(expect.arrayContaining(["model>text_3", "text_3>branch"]));
    expect(wires(flow)).not.toContain("model>branch");
  });

  it("leaves a branch's empty arm without a way back, so that it filters", () => {
    expect(wires(removeNode(triage(), kinds, "text_2")).filter((wire) => wire.startsWith("branch"))).toEqual([
      "branch.true>text",
    ]);
  });

  it("keeps Output out of loops", () => {
    expect(placementRefusal(triage(), kinds, getNode(triage(), "output"), "loop")).toMatch(
      "cannot go inside",
    );
  });
});

describe("adding a step after the selection", () => {
  it("fills an empty loop, then each arm in turn, and puts Output after the loop", () => {
    let flow = addAfter(onlyStart, "loop");
    flow = addAfter(flow, "llm", "loop");
    flow = addAfter(flow, "branch", "model");
    flow = addAfter(flow, "template", "branch");
    flow = addAfter(flow, "template", "branch");
    expect(wires(addAfter(flow, "output", "text_2"))).toEqual(wires(triage()));
  });

  it("goes before Output when nothing is selected", () => {
    expect(wires(addAfter(triage(), "template"))).toEqual(
      expect.arrayContaining(["loop.after>text_3", "text_3>output"]),
    );
  });
});

describe("moving a step", () => {
  it("keeps its wires within its level", () => {
    const flow = triage();
    expect(wires(move(flow, "text", rightOf(flow, "text")))).toEqual(wires(flow));
  });

  it("splices an unwired step into a wire only when it is let go right on it", () => {
    const parked = drop(triage(), "template", { x: 2000, y: -500 });
    const onWire = { x: centre(parked, "start").x, y: below(parked, "start").y - 60 };
    expect(wires(move(parked, "text_3", { ...onWire, x: 2000 }))).toEqual(wires(triage()));
    expect(wires(move(parked, "text_3", onWire))).toContain("text_3>loop");
  });

  it("takes a wired step to another wire, or to the end of its body, when it is let go right there", () => {
    const flow = chain();
    const between = move(flow, "text_3", { ...centre(flow, "text"), x: rightOf(flow, "text").x - 20 });
    expect(wires(between)).toEqual(expect.arrayContaining(["text>text_3", "text_3>text_2", "text_2>loop"]));
    const last = move(flow, "text", { ...centre(flow, "text_3"), x: rightOf(flow, "text_3").x - 20 });
    expect(wires(last)).toEqual(expect.arrayContaining(["loop.body>text_2", "text_3>text", "text>loop"]));
  });

  it("takes several out of a loop with the wires between them", () => {
    const flow = chain();
    const out = move(flow, ["text", "text_2"], below(flow, "loop"));
    expect(wires(out)).toEqual([
      "loop.after>text",
      "loop.body>text_3",
      "start>loop",
      "text>text_2",
      "text_3>loop",
    ]);
  });

  it("fixes both levels when it leaves a loop, and when it comes back", () => {
    const before = triage();
    const out = move(before, "model", { ...below(before, "loop"), y: below(before, "loop").y - 60 });
    expect(getNode(out, "model").parent).toBeUndefined();
    expect(wires(out)).toEqual(
      expect.arrayContaining(["loop.body>branch", "loop.after>model", "model>output"]),
    );
    const back = move(out, "model", { ...centre(out, "branch"), x: centre(out, "branch").x - 150 });
    expect(wires(back)).toEqual(wires(before));
  });
});

describe("a loop", () => {
  it("pushes what follows it down as it grows, and never shrinks past its body", () => {
    const tall = resizeLoop(triage(), kinds, "loop", { width: 10, height: 900 });
    expect(boxOf(getNode(tall, "output")).y).toBeGreaterThan(end(boxOf(getNode(tall, "loop")), "y"));
    expect(boxOf(getNode(tall, "loop")).width).toBeGreaterThan(end(boxOf(getNode(tall, "text")), "x"));
  });

  it("takes its body with it when deleted, and its neighbours are joined", () => {
    const flow = removeNode(triage(), kinds, "loop");
    expect(flow.nodes.map((node) => node.id)).toEqual(["start", "output"]);
    expect(wires(flow)).toEqual(["start>output"]);
  });
});
