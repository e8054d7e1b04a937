import fc from "fast-check";
import { expect, test } from "vitest";
import { changedPart } from "./changedPart";

test("only the words that differ are marked", () => {
  expect(changedPart("Name the topic of: {{ item }}", "Name the team of: {{ item }}")).toEqual({
    opening: "Name the ",
    removed: "topic",
    added: "team",
    ending: " of: {{ item }}",
  });
});

test("both texts can be put together again from the parts", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n") });
  const holds = fc.property(text, text, (before, after) => {
    const { opening, removed, added, ending } = changedPart(before, after);
    expect([opening + removed + ending, opening + added + ending]).toEqual([before, after]);
  });
  fc.assert(holds, { seed: 1 });
});
