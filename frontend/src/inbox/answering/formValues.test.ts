import { expect, test } from "vitest";
import { type Json, parseJson, writeJson } from "../../api/json";
import { asAnswer, asTyped, formOf } from "./formValues";

const properties = {
  name: { type: "string" },
  note: { type: ["string", "null"] },
  amount: { anyOf: [{ type: "integer" }, { type: "null" }] },
  lines: { type: "array", items: { $ref: "#/$defs/line" } },
  other: {},
};
const $defs = { line: { type: "object", properties: { price: { type: "number" } }, required: ["price"] } };
const form = formOf({ type: "object", properties, $defs, required: ["name", "note", "lines"] });

test("a suggestion that nobody touches is sent as it came", () => {
  const json = '{"name":"","note":"","amount":1234567890123456789,"lines":[{"price":1.5}],"other":{"a":"1"}}';
  expect(writeJson(asAnswer(form, asTyped(form, parseJson(json))))).toBe(json);
});

test("typed text becomes its field's value, or stays text to be refused", () => {
  const typed: Json = { name: 7, amount: " 12 ", lines: [{ price: "1,5" }, {}], other: "[1]" };
  expect(asAnswer(form, typed)).toEqual({
    name: "7",
    note: null,
    amount: 12,
    lines: [{ price: "1,5" }, {}],
    other: [1],
  });
  expect(asAnswer(form, { other: null })).toEqual({ note: null, lines: [] });
});
