import { expect, it } from "vitest";
import { spelledValue } from "./typedValue";

it.each([
  ["0", 0],
  [" -1.50 ", -1.5],
  ["false", false],
  ["null", null],
  ["[]", []],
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
  "[1234567890123456789]",
  "{{ item }}",
  "[draft]",
  "",
])("leaves %s as text", (typed) => {
  expect(spelledValue(typed)).toBeUndefined();
});
