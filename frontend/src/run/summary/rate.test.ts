import { expect, test } from "vitest";
import { addSample, rateOf, type Sample } from "./rate";

function watch(length: number, finishedAt: (seconds: number) => number): Sample[] {
  return Array.from({ length }, (_, seconds) => ({ seconds, finished: finishedAt(seconds) })).reduce(
    addSample,
    [],
  );
}

test("there is no rate until an item is seen to finish", () => {
  expect(rateOf(watch(5, () => 40))).toBeNull();
});

test("the rate follows a run that slows down", () => {
  expect(rateOf(watch(100, (seconds) => (seconds < 50 ? seconds * 10 : 450 + seconds)))).toBe(1);
});

test("items slower than the window still give a rate", () => {
  const rate = rateOf(watch(600, (seconds) => Math.floor(seconds / 60)));
  expect(rate).toBeCloseTo(1 / 60);
});
