import { expect, it } from "vitest";
import { answerType, readAllowedValues, withAnswerFields, writeAllowedValues } from "./answerFields";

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
