import { expect, test } from "vitest";
import { type Column, cellOf, growColumns } from "./columns";

const node = (id: string, parent: string | null, more = {}) => ({
  id,
  kind: "llm",
  title: id,
  parent,
  fields: [],
  mode: null,
  ...more,
});
const each = node("each", null, { kind: "loop", mode: "linked" });
const outline = [
  each,
  node("classify", "each", { fields: ["topic", "urgent"] }),
  node("draft", "each"),
  node("done", null),
];
const row = (item: unknown, ...steps: object[]) => ({ item, steps });
const labels = (columns: Column[]) => columns.map(({ label }) => label);

function cells(shown: ReturnType<typeof row>) {
  return growColumns([], [shown], each, outline).map((column) => cellOf(column, shown).text);
}

test("the item's fields come first, then each body step or its fields", () => {
  const columns = growColumns([], [row({ text: "a", category: "b" })], each, outline);
  expect(labels(columns)).toEqual(["text", "category", "classify.topic", "classify.urgent", "draft"]);
});

test("an item that is no object has one column, and a Count loop none", () => {
  expect(cells(row([1, "é"]))[0]).toBe('[1,"é"]');
  expect(labels(growColumns([], [row(null)], { ...each, mode: "count" }, outline))[0]).toBe("classify.topic");
});

test("columns stay when their rows scroll away, and new fields join them", () => {
  const first = growColumns([], [row({ a: "a long text that widens its column" })], each, outline);
  expect(growColumns(first, [row({ a: "" })], each, outline)).toBe(first);
  expect(labels(growColumns(first, [row({ b: 1 })], each, outline)).slice(0, 2)).toEqual(["a", "b"]);
});

test("a field that an item lacks is blank, whatever its name", () => {
  const [column] = growColumns([], [row({ constructor: 1 })], each, outline);
  expect(cellOf(column, row({})).text).toBe("");
});

test("false and 0 are shown, and a skipped step says so", () => {
  const classify = { node: "classify", status: "succeeded", output: { topic: 0, urgent: false } };
  expect(cells(row("x", classify, { node: "draft", status: "skipped" }))).toEqual([
    "x",
    "0",
    "false",
    "skipped",
  ]);
});

test("a failed step shows its error once", () => {
  expect(cells(row("x", { node: "classify", status: "failed", error: "No answer" }))).toEqual([
    "x",
    "No answer",
    "",
    "",
  ]);
});
