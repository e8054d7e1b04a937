import { expect, test } from "vitest";
import type { OutlineNode, TablePage, TableRow } from "../../api/types";
import { type Column, cellsOf, growColumns, shownColumns } from "./columns";

const outline = [
  { id: "classify", kind: "llm" },
  { id: "inner", kind: "loop" },
] as OutlineNode[];

function row(cells: TableRow["cells"], ...stops: TableRow["stops"]): TableRow {
  return { iteration: [0], status: "failed", duration: null, cells, stops };
}

function page(keys: string[], ...results: TableRow[]): TablePage {
  const columns = keys.map((key) => ({ key, name: key, node: /^step\.(\w+)/.exec(key)?.[1] ?? null }));
  return { count: results.length, columns, results };
}

const grow = (known: Column[], more: TablePage) => growColumns(known, [more], outline);
const keys = (columns: Column[]) => shownColumns(columns).map(({ key }) => key);

test("columns stay when their rows scroll away, and a new field joins those of its value", () => {
  const first = grow(
    [],
    page(["item.a", "step.classify"], row({ "item.a": "a text that widens its column" })),
  );
  expect(grow(first, page(["item.a"], row({ "item.a": "" })))).toBe(first);
  expect(keys(grow(first, page(["item.b"])))).toEqual(["item.a", "item.b", "step.classify"]);
});

test("a step's column gives way to its fields, unless it holds values of its own", () => {
  const fields = page(["step.classify.topic"]);
  expect(keys(grow(grow([], page(["step.classify"], row({}))), fields))).toEqual(["step.classify.topic"]);
  const plain = grow([], page(["step.classify"], row({ "step.classify": "text" })));
  expect(keys(grow(plain, fields))).toEqual(["step.classify", "step.classify.topic"]);
});

test("a failed step says why once, across its columns, and an inner loop counts its items", () => {
  const columns = grow([], page(["step.classify.topic", "step.classify.urgent", "step.inner"]));
  const failed = row({ "step.inner": "1200" }, { node: "classify", status: "failed", cause: "no answer" });
  expect(cellsOf(columns, failed)).toMatchObject([{ text: "No answer", span: 2 }, { text: "1,200 items" }]);
});
