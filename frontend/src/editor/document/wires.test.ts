import { expect, it } from "vitest";
import { below, drop, kinds, onlyStart, triage, wires } from "./flows.fixture";
import { setSettings } from "./settings";
import { connect, disconnect, disconnectRefusal, wireRefusal } from "./wires";

it.each([
  [{ from: "text", to: "model" }, "cycle"],
  [{ from: "text", to: "text" }, "itself"],
  [{ from: "text", to: "output" }, "border of a loop"],
  [{ from: "start", to: "model" }, "border of a loop"],
  [{ from: "loop", port: "after", to: "model" }, "border of a loop"],
  [{ from: "loop", port: "body", to: "output" }, "inside its loop"],
  [{ from: "loop", port: "after", to: "start" }, "before Start"],
  [{ from: "model", to: "branch" }, "already"],
])("refuses the wire %j", (edge, reason) => {
  expect(wireRefusal(triage(), edge)).toMatch(reason);
});

it("gives both ends of a deleted wire their own way in and back, until it is drawn again", () => {
  const edge = { from: "model", to: "branch" };
  const cut = disconnect(triage(), kinds, edge);
  expect(wires(cut)).toEqual(expect.arrayContaining(["model>loop", "loop.body>branch"]));
  expect(wires(connect(cut, kinds, edge))).toEqual(wires(triage()));
});

it("keeps a step's only way in and only way back", () => {
  expect(disconnectRefusal(triage(), { from: "loop", port: "body", to: "model" })).toMatch("way in");
  expect(disconnectRefusal(triage(), { from: "text", to: "loop" })).toMatch("way back");
});

it("lets a wire follow its renamed case, and go with its removed case", () => {
  let flow = drop(onlyStart, "switch", below(onlyStart, "start"));
  flow = drop(flow, "template", below(flow, "switch"));
  expect(wires(setSettings(flow, kinds, "switch", { cases: ["x", "b"] }))).toContain("switch.x>text");
  expect(wires(setSettings(flow, kinds, "switch", { cases: ["b", "a"] }))).toContain("switch.a>text");
  expect(wires(setSettings(flow, kinds, "switch", { cases: ["b"] }))).toEqual(["start>switch"]);
});
