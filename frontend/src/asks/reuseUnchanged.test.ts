import { expect, test } from "vitest";
import { reuseUnchanged } from "./reuseUnchanged";

const page = (ids: string, count = ids.length) => ({ count, results: [...ids].map((id) => ({ id })) });

test("an unchanged page is the same object", () => {
  const before = page("ab");
  expect(reuseUnchanged(before, page("ab"))).toBe(before);
  expect(reuseUnchanged(before, page("ab", 9)).count).toBe(9);
});

test("a question that moves up is the same object", () => {
  const before = page("ab");
  const after = reuseUnchanged(before, page("bc"));
  expect(after).toEqual(page("bc"));
  expect(after.results[0]).toBe(before.results[1]);
});
