import { expect, test } from "vitest";
import { withExactIntegers } from "./json";

test("only a whole number that would be rounded becomes its digits", () => {
  const json =
    '{"id":1234567890123456789,"more":[-9007199254740993,9007199254740991,1e300,0.5,"a:1234567890123456789"]}';
  expect(JSON.parse(withExactIntegers(json))).toEqual({
    id: "1234567890123456789",
    more: ["-9007199254740993", 9007199254740991, 1e300, 0.5, "a:1234567890123456789"],
  });
});
