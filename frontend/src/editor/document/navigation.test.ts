import { expect, it } from "vitest";
import { kinds, triage } from "./flows.fixture";
import { setCollapsed } from "./loops";
import { getNode } from "./model";
import { stepTowards } from "./navigation";

const [RIGHT, LEFT, DOWN] = [
  { axis: "x", sign: 1 },
  { axis: "x", sign: -1 },
  { axis: "y", sign: 1 },
];

it.each([
  ["start", DOWN, "loop"],
  ["loop", DOWN, "output"],
  ["loop", RIGHT, "model"],
  ["model", RIGHT, "branch"],
  ["model", LEFT, "loop"],
  ["text", DOWN, "text_2"],
  ["output", DOWN, undefined],
])("goes from %s by %j to %s", (from, direction, to) => {
  expect(stepTowards(triage(), getNode(triage(), from), direction)?.id).toBe(to);
});

it("does not go into a collapsed loop", () => {
  const flow = setCollapsed(triage(), kinds, "loop", true);
  expect(stepTowards(flow, getNode(flow, "loop"), RIGHT)).toBeUndefined();
});
