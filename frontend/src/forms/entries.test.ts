import { expect, test } from "vitest";
import { writeJson } from "../api/json";
import { entriesOf, type Given } from "./entries";
import type { Field, FormFile } from "./requests";

const field = (name: string, type: Field["type"], more: Partial<Field> = {}) =>
  ({ name, label: name, type, required: true, default: null, columns: [], ...more }) as Field;

function given(columns: string[], matches: Record<string, string> = {}, rows = 2): Given {
  const read = { key: "k", rows, columns } as FormFile;
  return { read, isReading: false, matches: new Map(Object.entries(matches)) };
}

function filledIn(fields: Field[], texts: Record<string, string>, files: Record<string, Given> = {}) {
  const filled = { texts: new Map(Object.entries(texts)), files: new Map(Object.entries(files)) };
  const { entries, lacking, refusals } = entriesOf({ fields, version: 3 }, filled);
  return { ...entries, lacking: lacking.map(({ name }) => name), refused: [...refusals.keys()] };
}

test("typed values are sent as their field's type, and a long number keeps its digits", () => {
  const fields = [field("zip", "text"), field("id", "number"), field("is", "boolean")];
  const { inputs } = filledIn(fields, { zip: "007", id: "9007199254740993", is: "no" });
  expect(writeJson(inputs)).toBe('{"zip":"007","id":9007199254740993,"is":false}');
});

test("a default is left to the server, whether its field is untouched or emptied", () => {
  const fields = ["a", "b"].map((name) => field(name, "any", { required: false, default: "12" }));
  expect(filledIn(fields, { b: " " })).toMatchObject({ lacking: [], refused: [] });
  expect(filledIn(fields, { b: " " }).inputs).toEqual({});
});

test("a blank field is lacking, and a number that reads two ways is refused", () => {
  const found = filledIn([field("tone", "text"), field("most", "number")], { tone: "\n", most: "1,500" });
  expect(found).toMatchObject({ lacking: ["tone"], refused: ["most"] });
});

test("an optional list whose file has no rows holds up the start, and is not dropped silently", () => {
  const fields = [field("rows", "list", { required: false })];
  expect(filledIn(fields, {}).lacking).toEqual([]);
  expect(filledIn(fields, {}, { rows: given(["a"], {}, 0) }).lacking).toEqual(["rows"]);
});

test("a match is sent only while the file has that column and the form needs it", () => {
  const columns = ["text", "name"].map((name) => ({ name, required: true }));
  const rows = given(["Comment", "Town"], { text: "Comment", name: "Of another sheet", dropped: "Town" });
  expect(filledIn([field("rows", "list", { columns })], {}, { rows }).files).toEqual({
    rows: { key: "k", columns: { text: "Comment" } },
  });
});
