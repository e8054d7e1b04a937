import { expect, test } from "vitest";
import { LongNumber } from "../api/json";
import { cellOf, columnsOf } from "./columns";
import { Excerpt, withExcerpts } from "./parts";

test("objects in a row become columns, and no entry of a mixed list is lost", () => {
  const [id, file] = [new LongNumber("1234567890123456789"), { $file: "0".repeat(64) }];
  const rows = [{ id, tag: null }, null, { tag: { topic: "a" }, file }, "loose", { tag: "none" }];
  const columns = columnsOf(rows);
  expect(columns.map(({ name }) => name)).toEqual(["value", "id", "tag", "tag.topic", "file"]);
  expect(rows.map((row) => columns.map((column) => cellOf(row, column) ?? ""))).toEqual([
    ["", id, "", "", ""],
    ["", "", "", "", ""],
    ["", "", "", "a", file],
    ["loose", "", "", "", ""],
    ["", "", "none", "", ""],
  ]);
});

test("what the server has cut is marked in its place", () => {
  const cuts = [
    { path: [1, "items"], length: 900 },
    { path: [1], length: 2000 },
  ];
  expect(withExcerpts({ value: [{ items: [] }, { items: [] }], count: 2, cuts })).toStrictEqual([
    { items: [] },
    new Excerpt({ items: new Excerpt([], 900) }, 2000),
  ]);
});
