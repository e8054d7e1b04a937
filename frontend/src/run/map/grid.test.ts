import fc from "fast-check";
import { expect, test } from "vitest";
import { cornerOf, layOutGrid, roomFor, squareAt } from "./grid";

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
