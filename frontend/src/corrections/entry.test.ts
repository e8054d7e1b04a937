import { expect, test } from "vitest";
import { LongNumber } from "../api/json";
import { type Entry, formOf, newEntry, readEntry } from "./entry";

function read(schema: object, value: unknown, typed: string | Partial<Entry>) {
  const entry = typeof typed === "string" ? newEntry(typed) : { ...newEntry(), ...typed };
  const result = readEntry(entry, formOf({ schema, value, own: value }));
  return "value" in result ? result.value : result;
}

const TOPICS = { type: "string", enum: ["lost_card", "card_arrival", "card", "Café", "discard"] };

test.each([
  ["card", "card"],
  ["card a", "card_arrival"],
  ["car", "card_arrival"],
  ["arr ca", "card_arrival"],
  ["cafe", "Café"],
  ["isc", "discard"],
  ["zebra", { refusal: "None of the choices matches “zebra”." }],
])("typing %s picks the best choice", (typed, picked) => {
  expect(read(TOPICS, "lost_card", typed)).toEqual(picked);
});

test("the arrow keys start from the cell's own choice, and stop at the ends", () => {
  expect(read(TOPICS, "card", { moved: -1 })).toBe("card_arrival");
  expect(read(TOPICS, "card", { moved: 9 })).toBe("discard");
});

test("yes or no is typed in either wording, and may be emptied only if the schema says so", () => {
  expect(["y", "t", "N", "f"].map((key) => read({ type: "boolean" }, true, key))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(read({ type: ["boolean", "null"] }, true, "empty")).toBe(null);
  expect(read({ anyOf: [TOPICS, { type: "null" }] }, "card", "empty")).toBe(null);
  expect(read({}, false, "empty")).toHaveProperty("refusal");
});

test("what was typed before the value came is added to the whole of it", () => {
  const long = `${"word ".repeat(200)}🙂`;
  expect(read({ type: "string" }, long, { typed: "end", erased: 1 })).toBe(`${"word ".repeat(200)}end`);
});

test("a number is read exactly, or not at all", () => {
  expect(read({ type: "number" }, 1, " -2.50 ")).toBe(-2.5);
  expect(read({ type: "integer" }, 1, "1234567890123456789")).toEqual(new LongNumber("1234567890123456789"));
  for (const typed of ["1,200", "", "0x10", "1e999"]) expect(read({}, 1, typed)).toHaveProperty("refusal");
  expect(read({ type: "integer" }, 1, "1.5")).toHaveProperty("refusal");
  expect(read({ type: ["number", "null"] }, 1, "")).toBe(null);
});

test("lists are JSON, and text that looks like JSON stays text", () => {
  expect(read({ type: "array" }, ["a"], { typed: ', "b"]', erased: 2 })).toEqual(["a", "b"]);
  expect(read({}, ["a"], "a, b")).toHaveProperty("refusal");
  expect(read({}, "7", "12")).toBe("12");
  expect([read({}, null, "12"), read({}, null, "twelve")]).toEqual([12, "twelve"]);
});

test("the expected answer is taken as the server gives it, and nothing stands in for one that does not fit", () => {
  const take = (schema: object, value: unknown, expected: unknown) =>
    readEntry({ ...newEntry(), fromExpected: true }, formOf({ schema, value, own: value, expected }));
  expect(take({ type: "number" }, 1, 1200.5)).toEqual({ value: 1200.5 });
  expect(take({ type: "boolean" }, true, false)).toEqual({ value: false });
  expect(take(TOPICS, "lost_card", "card")).toEqual({ value: "card" });
  expect(take(TOPICS, "lost_card", "car")).toEqual({ refusal: "None of the choices matches “car”." });
  expect(take({ type: "string" }, "a", null)).toEqual({ refusal: "This row has no expected answer." });
});
