import { expect, test } from "vitest";
import { cellFault, cellsOf, itemOf } from "./cells";

test.each([
  [{ text: "a\r\nb", count: 3, tags: ["x"], none: null, quoted: "007" }],
  ["text"],
  [12],
  [null],
  [{}],
  [[1]],
])("an item that nobody has touched comes back as it was: %j", (item) =>
  expect(itemOf(cellsOf(item))).toEqual(item),
);

test("only a cell that was not text must be JSON", () => {
  const faults = cellsOf({ name: "Ada", count: 3 }).map((cell) => cellFault({ ...cell, text: "many" }));
  expect(faults).toEqual([undefined, expect.stringContaining("JSON")]);
});
