import fc from "fast-check";
import { expect, test } from "vitest";
import { countCells } from "./cells";
import { cornerOf, itemOfSquare, layOutGrid, squareAt } from "./grid";

const sizes = [fc.integer({ min: 1, max: 1_000_000 }), fc.integer({ min: 200, max: 3000 })] as const;

test("every item has a square inside the map, and no square is empty", () => {
  fc.assert(
    fc.property(...sizes, (items, width) => {
      const grid = layOutGrid(items, width);
      expect(grid.squares * grid.itemsPerSquare).toBeGreaterThanOrEqual(items);
      expect((grid.squares - 1) * grid.itemsPerSquare).toBeLessThan(items);
      expect(cornerOf(grid, grid.squares - 1).x + grid.pitch).toBeLessThanOrEqual(width);
      expect(grid.rows * grid.pitch).toBeLessThanOrEqual(70);
    }),
    { seed: 1 },
  );
});

test("a click finds the square that was drawn there", () => {
  fc.assert(
    fc.property(...sizes, fc.nat(), (items, width, pick) => {
      const grid = layOutGrid(items, width);
      const { x, y } = cornerOf(grid, pick % grid.squares);
      expect(squareAt(grid, x + 1, y + 1)).toBe(pick % grid.squares);
    }),
    { seed: 1 },
  );
  expect(squareAt(layOutGrid(3, 1000), 900, 5)).toBeNull();
});

test("items share squares only when they must", () => {
  expect(layOutGrid(3080, 1100).itemsPerSquare).toBe(1);
  expect(layOutGrid(3081, 1100).itemsPerSquare).toBe(2);
});

test("one failure among many successes shows, and is what a click opens", () => {
  const cells = `${"s".repeat(54_321)}f${"s".repeat(45_678)}`;
  const grid = layOutGrid(cells.length, 1000);
  expect(itemOfSquare(cells, grid, Math.floor(54_321 / grid.itemsPerSquare))).toBe(54_321);
});

test("a shared square is done only when all its items are", () => {
  expect(itemOfSquare("ssssssqs", { pitch: 5, rows: 1, squares: 2, itemsPerSquare: 4 }, 1)).toBe(6);
});

test("the cells of one pass give its counts", () => {
  expect(countCells("ssfrqq")).toMatchObject({
    total: 6,
    succeeded: 2,
    failed: 1,
    running: 1,
    waiting: 0,
    queued: 2,
  });
});
