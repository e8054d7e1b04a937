import { expect, test } from "vitest";
import type { OutlineNode, TablePage, TableRow } from "../../api/types";
import { type Column, cellsOf, countLeftOut, growColumns, realColumns } from "./columns";

const outline = [
  { id: "classify", kind: "llm" },
  { id: "inner", kind: "loop" },
] as OutlineNode[];

function row(cells: TableRow["cells"], ...stops: TableRow["stops"]): TableRow {
  return {
    iteration: [0],
    status: "failed",
    is_partial: false,
    reused: false,
    error: null,
    edited: null,
    duration: null,
    cells,
    files: [],
    stops,
    fallbacks: [],
  };
}

function page(keys: string[], ...results: TableRow[]): TablePage {
  const columns = keys.map((key) => ({
    key,
    name: key,
    node: /^step\.(\w+)/.exec(key)?.[1] ?? null,
    intermediate: false,
  }));
  return {
    count: results.length,
    columns,
    columns_left_out: 0,
    results,
    offset: 0,
    lists: [],
    unnested: null,
  };
}

const grow = (known: Column[], more: TablePage) => growColumns(known, [more], outline);
const keys = (columns: Column[]) => realColumns(columns).map(({ key }) => key);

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

test("a wide item leaves room for the results, and what is left out is counted", () => {
  const fields = (from: number) => Array.from({ length: 150 }, (_, n) => `item.c${from + n}`);
  const second = { ...page([...fields(150), "step.classify"]), columns_left_out: 7 };
  const columns = grow(grow([], page(fields(0))), second);
  expect([columns.length, columns.at(-1)?.key]).toEqual([201, "step.classify"]);
  expect(countLeftOut(columns, [second])).toBe(107);
});

test("a row that failed outside any step says why in its empty results, and keeps the others", () => {
  const columns = grow([], page(["item.a", "step.classify.topic", "step.classify.urgent", "step.inner"]));
  const failed = { ...row({ "step.inner": "2" }), error: "No age." };
  expect(cellsOf(columns, failed)).toMatchObject([
    { text: "" },
    { text: "No age.", span: 2 },
    { text: "2 items" },
  ]);
});
