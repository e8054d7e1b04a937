import { expect, test } from "vitest";
import { readAmount, writeAmount } from "./typedNumber";

test.each([
  ["10k", true, 10_000],
  ["1.5M", true, 1_500_000],
  ["1.1k", true, 1100],
  ["1,000", true, 1000],
  [" ", true, null],
  ["$0.25", false, 0.25],
  ["0,250", false, 0.25],
  ["2,5", false, 2.5],
  [".5", false, 0.5],
  ["1,000.50", false, 1000.5],
])("%j is read as it was meant", (text, isWhole, value) => {
  expect(readAmount(text, { isWhole })).toEqual({ value });
});

test.each([
  ["1,000", false],
  ["1,500k", true],
  ["1.000", true],
  ["1,5", true],
  ["1.2345k", true],
  ["1.000,50", false],
  ["-5", false],
  ["1e3", true],
  ["25c", false],
  ["1 0", true],
  [".", false],
  ["9007199254740993", true],
])("%j is refused, and not taken for another number", (text, isWhole) => {
  expect(readAmount(text, { isWhole })).toHaveProperty("refusal");
});

test.each([
  [1e-7, false],
  [1500, false],
  [1.234, false],
  [1500, true],
])("a stored %d reads back", (value, isWhole) => {
  expect(readAmount(writeAmount(value, { isWhole }), { isWhole })).toEqual({ value });
});
