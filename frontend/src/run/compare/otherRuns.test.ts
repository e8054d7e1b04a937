import { expect, test } from "vitest";
import { likeliestOther } from "./otherRuns";

const run = (number: number, version: number, trial: number | null = null) =>
  ({ number, version, trial, status: "succeeded", batch: null }) as const;

test("a run is first compared with the last full run of another prompt, past trials and its own retries", () => {
  expect(likeliestOther(run(5, 2), [run(6, 3), run(4, 2), run(3, 1, 3), run(2, 1), run(1, 1)])?.number).toBe(
    2,
  );
  expect(likeliestOther(run(2, 1), [run(1, 1, 3)])?.number).toBe(1);
});
