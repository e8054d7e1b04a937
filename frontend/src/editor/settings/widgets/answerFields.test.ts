import { expect, it } from "vitest";
import {
  answerType,
  readAllowedValues,
  withAnswerFields,
  withAnswerType,
  withEmpty,
  writeAllowedValues,
} from "./answerFields";

it("writes a closed schema whose fields are all required, and none for no fields", () => {
  const properties = { topic: { type: "string" } };
  const schema = withAnswerFields(undefined, properties);
  expect(schema).toEqual({ type: "object", properties, required: ["topic"], additionalProperties: false });
  expect(withAnswerFields(schema, {})).toBeUndefined();
});

it("keeps what a hand-written schema says, optional fields included", () => {
  const schema = { type: "object", title: "Lead", properties: { note: {} } };
  expect(withAnswerFields(schema, { note: {}, score: {} })).toMatchObject({
    title: "Lead",
    required: ["score"],
  });
});

it("claims no type for a field that it could not write back", () => {
  expect(answerType({ type: "array", items: { type: "object" } })).toBeUndefined();
  expect(answerType({ enum: [1, 2] })).toBeUndefined();
  expect(answerType({ enum: ["a"] })).toBe("choice");
});

it.each([[["a", "b"]], [["Paris, France"]], [["a, b", "c"]]])(
  "reads back the allowed values %j",
  (values) => {
    expect(readAllowedValues(writeAllowedValues(values))).toEqual(values);
  },
);

it("lets a field be empty and not again, whatever its type", () => {
  const choice = { type: "string", enum: ["a"] };
  const orEmpty = withEmpty(choice, true);
  expect(orEmpty).toEqual({ type: ["string", "null"], enum: ["a", null] });
  expect([answerType(orEmpty), withEmpty(orEmpty, false)]).toEqual(["choice", choice]);
  expect(withAnswerType(orEmpty, "number")).toEqual({ type: ["number", "null"] });
  expect(withAnswerType(orEmpty, "choice").enum).toEqual([]);
  expect(withAnswerType(orEmpty, "table").type).toBe("array");
  expect(withAnswerType(choice, "date")).toEqual({ type: ["string", "null"], format: "date" });
});
