import { expect, test } from "vitest";
import { describeBin, describeRatio } from "./figures";

test("a bin names the numbers that are in it", () => {
  expect(describeBin({ low: 3, high: 4, count: 1 }, true)).toBe("3");
  expect(describeBin({ low: 1000, high: 2000, count: 1 }, true)).toBe("1,000 to 1,999");
  expect(describeBin({ low: 0.1, high: 0.15, count: 1 }, false)).toBe("0.1 to under 0.15");
});

test("a change reads as a share, and a large rise as a multiple", () => {
  const changes = [102, 57, 100.3, 100.001, 0.4, 250, 1700].map((to) => describeRatio(100, to));
  expect(changes).toEqual(["+2%", "−43%", "+0.3%", "+<0.1%", "−99.6%", "2.5×", "17×"]);
});
