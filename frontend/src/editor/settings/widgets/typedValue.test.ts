import { expect, it } from "vitest";
import { LongNumber } from "../../../api/json";
import { spelledValue } from "./typedValue";

it.each([
  ["0", 0],
  [" -1.50 ", -1.5],
  ["false", false],
  ["null", null],
  ["[]", []],
  ["[1234567890123456789]", [new LongNumber("1234567890123456789")]],
  ['{"a": "{{ item }}"}', { a: "{{ item }}" }],
])("takes %s for the value that it spells", (typed, value) => {
  expect(spelledValue(typed)).toEqual(value);
});

it.each([
  "007",
  "+44",
  "1,200",
  "1e5",
  "1234567890123456789",
  "[0.1234567890123456789]",
  "{{ item }}",
  "[draft]",
  "",
])("leaves %s as text", (typed) => {
  expect(spelledValue(typed)).toBeUndefined();
});
