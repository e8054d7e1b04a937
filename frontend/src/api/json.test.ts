import { expect, test } from "vitest";
import { exactNumber, isObject, LongNumber, parseJson, sameJson, writeJson } from "./json";

test("a long whole number is written as it was read, and text stays text", () => {
  const json =
    '{"id":1234567890123456789,"more":[-9007199254740993,9007199254740991,0.5,"a:1234567890123456789","1234567890123456789"]}';
  expect(writeJson(parseJson(json))).toBe(json);
  expect(parseJson("[9007199254740991,1e300]")).toEqual([9007199254740991, 1e300]);
});

test("a long number is no object, and differs from its neighbour and from its digits as text", () => {
  const id = parseJson("1234567890123456789");
  expect(isObject(id)).toBe(false);
  expect(sameJson(id, parseJson("1234567890123456789"))).toBe(true);
  expect(sameJson(id, parseJson("1234567890123456788"))).toBe(false);
  expect(sameJson(id, "1234567890123456789")).toBe(false);
});

test.each(["{1234567890123456789: 1}", "[01234567890123456789]"])("%s is still no JSON", (text) => {
  expect(() => parseJson(text)).toThrow();
});

test.each([" +1234567890123456789", "01234567890123456789", "1234567890123456789.0"])(
  "%s is typed exactly",
  (text) => {
    expect(exactNumber(text)).toEqual(new LongNumber("1234567890123456789"));
  },
);
