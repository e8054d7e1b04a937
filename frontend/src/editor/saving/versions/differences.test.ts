import { expect, test } from "vitest";
import { differences } from "./differences";

const start = { id: "start", kind: "start" };
const ask = { id: "ask", kind: "llm", config: { prompt: "Hello", temperature: 0 } };
const note = { id: "note", kind: "template" };
const flow = { name: "Leads", nodes: [start, ask, note], edges: [{ from: "start", to: "ask" }] };

test("moving, resizing and reordering are no difference", () => {
  const moved = { ...ask, position: { x: 5, y: 5 }, size: { width: 1, height: 1 } };
  const reordered = { ...moved, config: { temperature: 0, prompt: "Hello" } };
  expect(differences(flow, { ...flow, nodes: [note, reordered, start] })).toBeUndefined();
});

test("settings and policies are compared one by one, also those that only one side has", () => {
  const edited = { ...ask, retries: 2, config: { prompt: "Goodbye" } };
  expect(differences(flow, { ...flow, nodes: [start, edited, note] })?.steps[0]?.settings).toEqual([
    { name: "prompt", before: "Hello", after: "Goodbye" },
    { name: "temperature", before: 0, after: undefined },
    { name: "retries", before: undefined, after: 2 },
  ]);
});

test("a wire is named only if it did not come or go with a step", () => {
  const edges = [
    { from: "start", to: "note" },
    { from: "note", to: "end" },
  ];
  const found = differences(flow, { ...flow, nodes: [start, note, { id: "end", kind: "output" }], edges });
  expect(found?.steps.map(({ node, change }) => `${node.id} ${change}`)).toEqual([
    "end added",
    "ask removed",
  ]);
  expect(found?.wires).toEqual({ added: ["Start → Note"], removed: [] });
});
