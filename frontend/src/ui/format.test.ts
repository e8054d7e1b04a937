import { expect, test } from "vitest";
import { formatAgo, formatCompact, formatCost, formatDuration, formatPlural, formatRate } from "./format";

test("an unknown cost is never shown as free, nor a tiny one", () => {
  expect([null, 0, 0.000342, 0.25, 1234.5].map(formatCost)).toEqual([
    "Unknown",
    "$0.00",
    "$0.00034",
    "$0.25",
    "$1,234.50",
  ]);
});

test.each([
  [0.0002, "<1 ms"],
  [0.042, "42 ms"],
  [1.24, "1.2 s"],
  [9.97, "10 s"],
  [59.7, "1 min 0 s"],
  [71, "1 min 11 s"],
  [7190, "2 h 0 min"],
])("%d seconds read as %s", (seconds, text) => {
  expect(formatDuration(seconds)).toBe(text);
});

test("a slow rate is given per minute", () => {
  expect([1700.4, 2.54, 0.05].map(formatRate)).toEqual(["1,700 / s", "2.5 / s", "3.0 / min"]);
});

test("counts are exact until they are long", () => {
  expect([46_200, 1_234_567].map(formatCompact)).toEqual(["46,200", "1.2M"]);
  expect([1, 3080].map((count) => formatPlural(count, "item"))).toEqual(["1 item", "3,080 items"]);
});

test("a server clock that runs ahead never puts a run in the future", () => {
  const now = Date.parse("2026-03-01T12:00:00Z");
  expect(formatAgo("2026-03-01T12:03:00Z", now)).toBe("just now");
  expect(formatAgo("2026-03-01T11:58:00Z", now)).toBe("2 minutes ago");
  expect(formatAgo("2026-02-27T11:00:00Z", now)).toBe("2 days ago");
});
