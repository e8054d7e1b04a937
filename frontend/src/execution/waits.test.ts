import { expect, test } from "vitest";
import { isAtProvider, isItemAtProvider, type Waits } from "./waits";

const OUTLINE = [
  { id: "outer", kind: "loop", parent: null },
  { id: "inner", kind: "loop", parent: "outer" },
  { id: "model", kind: "llm", parent: "inner" },
  { id: "child", kind: "subflow", parent: "outer" },
  { id: "review", kind: "ask", parent: "outer" },
];

function waitingAt(ids: string[], open_asks = 0) {
  const nodes = Object.fromEntries(ids.map((id) => [id, { waiting: 1 }]));
  return { outline: OUTLINE, nodes, open_asks, provider: {} } as unknown as Waits;
}

test("a loop is at the provider only if no step in it waits for a person", () => {
  expect(isAtProvider(waitingAt(["inner", "model"]), "outer")).toBe(true);
  const mixed = waitingAt(["inner", "model", "review"], 1);
  expect(["outer", "inner", "review"].map((id) => isAtProvider(mixed, id))).toEqual([false, true, false]);
  expect(isAtProvider(waitingAt([]), "outer")).toBe(false);
});

test("a child run is at the provider unless the run has a question open", () => {
  expect([0, 1].map((asks) => isAtProvider(waitingAt(["child"], asks), "child"))).toEqual([true, false]);
});

test("each item goes by its own steps", () => {
  const mixed = waitingAt(["inner", "model", "review"], 1);
  const reviewed = [
    { node: "inner", status: "succeeded" },
    { node: "review", status: "waiting" },
  ];
  expect(isItemAtProvider(mixed, [{ node: "inner", status: "waiting" }])).toBe(true);
  expect(isItemAtProvider(mixed, reviewed)).toBe(false);
});
