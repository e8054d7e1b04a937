import { expect, it } from "vitest";
import { roughDuration, roughSpending } from "./estimates";

it("rounds a projected time to a unit that suits it", () => {
  expect([0.01, 43, 59, 170, 7300, 400_000].map(roughDuration)).toEqual([
    "1 second",
    "45 seconds",
    "1 minute",
    "3 minutes",
    "2 hours",
    "5 days",
  ]);
});

it("never shows an unknown price as free", () => {
  expect(roughSpending({ cost: 0.412, tokens: 46_200 })).toBe("$0.41");
  expect(roughSpending({ cost: null, tokens: 46_200 })).toBe("46,000 tokens");
  expect(roughSpending({ cost: 0, tokens: 0 })).toBeUndefined();
});
