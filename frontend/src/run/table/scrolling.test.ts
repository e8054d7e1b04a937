import fc from "fast-check";
import { expect, test } from "vitest";
import { placeAt, scrolled, TALLEST } from "./scrolling";

const screen = 500;
const million = { list: 36_000_000, screen };
const START = { top: 0, scrollTop: 0 };
const lists = fc.integer({ min: 0, max: 100_000_000 });

test("the end of the scrollbar shows the last row, and its start the first", () => {
  fc.assert(
    fc.property(lists, (list) => {
      const end = scrolled(START, Math.max(0, Math.min(list, TALLEST) - screen), { list, screen });
      expect(end.top).toBe(Math.max(0, list - screen));
      expect(scrolled(end, 0, { list, screen }).top).toBe(0);
    }),
    { seed: 1 },
  );
});

test("any row can be gone to, and a wheel then skips none", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 200, max: 35_990_000 }),
      fc.integer({ min: -120, max: 120 }),
      (top, step) => {
        const place = placeAt(top, million);
        expect(place.scrollTop).toBeLessThanOrEqual(TALLEST - screen);
        expect(scrolled(place, place.scrollTop + step, million).top).toBe(top + step);
      },
    ),
    { seed: 1 },
  );
});

test("the middle of the scrollbar is the middle of the list", () => {
  expect(scrolled(START, (TALLEST - screen) / 2, million).top).toBe((million.list - screen) / 2);
});
