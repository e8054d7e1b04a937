import { expect, test } from "vitest";
import { describeBasis, describeDifference, describeInterval, formatMargin, formatShare } from "./words";

test("a share reads as all or none only when it is", () => {
  const shares = [0, 1, 50_000, 99_999, 100_000].map((part) => formatShare(part, 100_000));
  expect(shares).toEqual(["0%", "<0.1%", "50.0%", ">99.9%", "100%"]);
});

test("a margin is never none", () => {
  expect([0.2462, 0.000004, null].map(formatMargin)).toEqual(["± 24.6", "± 0.1", ""]);
});

test("only a random sample promises anything of the list", () => {
  const score = { low: 0.7, high: 0.99, is_weighted: true, is_representative: true };
  expect(describeInterval(score)).toContain("On the whole list, expect 70.0% to 99.0%");
  expect(describeInterval({ ...score, is_representative: false })).not.toContain("expect");
  expect(describeBasis({ compared: 20, reviewed: 0, examples: 0, is_weighted: true })).toContain("weighted");
});

test("a difference is called better or worse only if it is no chance", () => {
  const said = (better: number, worse: number, may_be_chance: boolean) =>
    describeDifference({ better, worse, may_be_chance });
  expect(said(3, 1, true)).toBe("3 rows became right and 1 wrong. That difference may be chance.");
  expect(said(1, 9, false)).toBe("1 row became right and 9 wrong. That is worse by more than chance.");
  expect(said(0, 0, true)).toBe("The same rows are right in both.");
});

test("a figure from rows that people picked says so", () => {
  expect(describeBasis({ compared: 20, reviewed: 20, examples: 0 })).toContain("rests only on the 20 rows");
  expect(describeBasis({ compared: 90, reviewed: 20, examples: 1 })).toMatch(
    /^For 20 rows.* 1 row is left out/,
  );
  expect(describeBasis({ compared: 0, reviewed: 0, examples: 0 })).toBe("");
});
