import { expect, test } from "vitest";
import type { Saving } from "../../api/trials";
import { describeCertainty, describeSaving } from "./figures";

const figures = {
  cost: 0.42,
  tokens: 9000,
  seconds: 300,
  batch_hours: 0,
  cost_range: [0.38, 0.46],
  tokens_range: [8140, 9860],
  seconds_range: [240, 420],
  basis: { kind: "random" as const, items: 20, is_representative: true },
};

test("a random sample gives its ranges, each unit once, and leaves out one too narrow to show", () => {
  expect(describeCertainty(figures)).toBe("Likely $0.38 to $0.46, and 4 to 7 minutes.");
  expect(describeCertainty({ ...figures, cost: null, seconds_range: [299, 301] })).toBe(
    "Likely 8,100 to 9,900 tokens.",
  );
  expect(describeCertainty({ ...figures, cost_range: null, seconds_range: [40, 120] })).toBe(
    "Likely 40 seconds to 2 minutes.",
  );
});

test("any other sample says that the rest of the list may differ", () => {
  const basis = { kind: "wrong" as const, items: 12, is_representative: false };
  expect(describeCertainty({ ...figures, basis })).toBe(
    "That goes by 12 wrong items, which is no random sample. If the rest are alike, $0.38 to $0.46, and 4 to 7 minutes.",
  );
});

test.each<[Partial<Saving>, string]>([
  [{ cost: 0.38, tokens: 2_812_000 }, "Saves $0.38"],
  [{ tokens: 2_812_000 }, "Saves 2,800,000 tokens"],
  [{}, "Saves 2,926 calls"],
  [{ cost: -0.02, tokens: 900 }, "Saves 2,926 calls, but costs more"],
  [{ kind: "batch", tokens: 0 }, "Half the price"],
])("a saving of %o reads: %s", (figures, words) => {
  const unmeasured = { kind: "rows_per_call", calls: 2926, cost: null, tokens: null };
  expect(describeSaving({ ...unmeasured, ...figures } as Saving)).toBe(words);
});
