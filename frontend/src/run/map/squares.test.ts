import { expect, test } from "vitest";
import type { ItemMap } from "../../api/types";
import { describeSquare, positionOf, squareOf } from "./squares";

const counts = { total: 15, succeeded: 9, failed: 1, running: 0, waiting: 0, queued: 5 };
const shared: ItemMap = {
  cells: "fq",
  size: 10,
  positions: [7, 10],
  tallies: { succeeded: [9, 0], failed: [1, 0], queued: [0, 5] },
  counts,
};

test("one failure among successes marks its square without taking it over, and is what a click opens", () => {
  expect(squareOf(shared, 0)).toEqual({ ground: "succeeded", urgent: "failed", share: 0.1 });
  expect(positionOf(shared, 0)).toBe(7);
});

test("a square says which items it holds", () => {
  expect(describeSquare(shared, 0, false)).toBe("Items 1–10: 9 done, 1 failed");
  expect(describeSquare(shared, 1, true)).toBe("Items 11–15: 5 not run");
  expect(describeSquare({ cells: "sw", size: 1, positions: null, tallies: null, counts }, 1, false)).toBe(
    "Item 2: waiting",
  );
});
