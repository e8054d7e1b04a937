import { expect, onTestFinished, test, vi } from "vitest";
import { paced } from "./paced";

test("a burst of requests runs the work at once, and once more after the last", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const work = vi.fn(async () => {});
  const { request } = paced(work, 100);
  for (let count = 0; count < 10; count++) request();
  expect(work).toHaveBeenCalledTimes(1);
  await vi.runAllTimersAsync();
  expect(work).toHaveBeenCalledTimes(2);
});
