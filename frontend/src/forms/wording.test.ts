import { expect, test } from "vitest";
import type { Estimate } from "./requests";
import { describeEstimate, describeRows } from "./wording";

const UNKNOWN = { calls: 40, reused: 0, is_least: false, cost: null, tokens: null, seconds: null };

test.each<[Partial<Estimate>, string]>([
  [{ cost: 0.12, tokens: 900, seconds: 118 }, "About $0.12 and 2 minutes."],
  [{ cost: 0.12, tokens: 900, seconds: 118, is_least: true }, "At least $0.12 and 2 minutes."],
  [{ tokens: 900, seconds: 20 }, "About 20 seconds. The cost is not known yet."],
  [{ cost: 0.06, seconds: 2, batch_hours: 24 }, "About $0.06. The results come within 24 hours."],
  [{ batch_hours: 24 }, "The results come within 24 hours. The cost is not known yet."],
  [{}, "The cost and the time are not known yet."],
  [{ calls: 0, is_least: true }, "The cost and the time are not known yet."],
  [{ calls: 0, reused: 40 }, "Every result is there from an earlier run, so it costs nothing."],
])("an estimate of %o reads: %s", (figures, sentence) => {
  expect(describeEstimate({ ...UNKNOWN, ...figures } as Estimate)).toBe(sentence);
});

test("failed rows are named, and those beyond the names are counted", () => {
  const rows = (noun: "row" | "document", count: number, ...rows: string[]) =>
    describeRows({ message: "", noun, count, rows });
  expect(rows("row", 1, "7")).toBe("Row 7");
  expect(rows("row", 1202, "3", "7")).toBe("Rows 3, 7 and 1,200 more");
  expect(rows("document", 2, "a.pdf", "b.pdf")).toBe("a.pdf and b.pdf");
});
