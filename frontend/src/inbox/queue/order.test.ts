import { expect, test } from "vitest";
import { around, following } from "./order";

const [a, b, c, d] = [1, 2, 3, 4].map((id) => ({ id, created_at: `2025-01-0${id}T00:00:00Z` }));

test("the next question follows an answer, and those passed over come last", () => {
  expect(following([a, b, c], b, [b.id])).toBe(c);
  expect(following([a, b, c], c, [c.id])).toBe(a);
  expect(following([a], a, [a.id])).toBeUndefined();
});

test("answering others leaves the shown question where it is", () => {
  expect(following([a, b, c], b, [a.id, c.id])).toBe(b);
  expect(following([a, b, c, d], b, [b.id, c.id])).toBe(d);
});

test("a question that has left the list keeps its place in it", () => {
  expect(around([a, d], b)).toEqual({ before: [a], after: [d] });
  expect(following([a, d], b, [b.id])).toBe(d);
});
