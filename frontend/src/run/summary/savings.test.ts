import { expect, test } from "vitest";
import { describeSavings } from "./savings";

const nothing = { calls: 0, tokens: 0, cost: 0, estimated: false };

test("savings name only the figures that are known, and mark guesses and losses", () => {
  expect(
    describeSavings([
      { ...nothing, way: "reuse", calls: 1, tokens: 15, cost: null },
      { way: "rows_per_call", calls: 1900, tokens: 5000, cost: 1.5, estimated: true },
      { ...nothing, way: "tier", cost: null },
      { ...nothing, way: "cache", cost: -0.25 },
    ]),
  ).toBe(
    "Reuse saved 1 call, 15 tokens. Several rows to a call saved 1,900 calls, about 5,000 tokens, about $1.50. " +
      "The provider's cache cost $0.25 more.",
  );
});
