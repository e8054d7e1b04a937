import fc from "fast-check";
import { expect, test } from "vitest";
import type { ItemMap } from "../../api/types";
import { cornerOf, describeSquare, layOutGrid, positionOf, roomFor, squareAt, squareOf } from "./grid";

const grids = fc
  .tuple(fc.integer({ min: 1, max: 10_000 }), fc.integer({ min: 200, max: 3000 }))
  .map(([items, width]) => ({ width, grid: layOutGrid(Math.min(items, roomFor(width)), width) }));

test("as many squares as there is room for lie inside the map", () => {
  fc.assert(
    fc.property(grids, ({ width, grid }) => {
      expect(cornerOf(grid, grid.squares - 1).x + grid.pitch).toBeLessThanOrEqual(width);
      expect(grid.rows * grid.pitch).toBeLessThanOrEqual(70);
    }),
    { seed: 1 },
  );
});

test("a click finds the square that was drawn there", () => {
  fc.assert(
    fc.property(grids, fc.nat(), ({ grid }, pick) => {
      const { x, y } = cornerOf(grid, pick % grid.squares);
      expect(squareAt(grid, x + 1, y + 1)).toBe(pick % grid.squares);
    }),
    { seed: 1 },
  );
  expect(squareAt(layOutGrid(3, 1000), 900, 5)).toBeNull();
});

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

test("a sample's squares have the numbers that their items have in the list", () => {
  const indexes = Array.from({ length: 15 }, (_, position) => position * 100);
  expect(describeSquare({ ...shared, indexes }, 1, true)).toBe("Items 1,001–1,401: 5 not run");
});

test("an item that is only partly done is not drawn or described as done", () => {
  const counts = { total: 4, succeeded: 4, failed: 0, waiting: 0, running: 0, queued: 0 };
  const rest = { counts, positions: null, reused: 0, unchanged: 0 };
  const single: ItemMap = { ...rest, cells: "ssss", size: 1, tallies: null, partly_done: [0, 1, 0, 0] };
  expect([0, 1].map((square) => squareOf(single, square).ground)).toEqual(["succeeded", "partial"]);
  expect(describeSquare(single, 1, true)).toBe("Item 2: partly done");

  const shared: ItemMap = { ...rest, cells: "s", size: 4, tallies: { succeeded: [4] }, partly_done: [1] };
  expect(squareOf(shared, 0)).toEqual({ ground: "succeeded", urgent: "partial", share: 0.25 });
  expect(describeSquare(shared, 0, true)).toBe("Items 1–4: 3 done, 1 partly done");
});
