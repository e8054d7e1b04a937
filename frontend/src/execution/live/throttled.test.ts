import { beforeEach, expect, test, vi } from "vitest";
import { throttled } from "./throttled";

beforeEach(() => {
  vi.useFakeTimers();
  return () => void vi.useRealTimers();
});

test("a burst of requests runs the work at once, and once more after the last", async () => {
  const work = vi.fn(async () => {});
  const request = throttled(work, 100);
  for (let count = 0; count < 10; count++) request();
  expect(work).toHaveBeenCalledTimes(1);
  await vi.runAllTimersAsync();
  expect(work).toHaveBeenCalledTimes(2);
});

test.each([
  { takes: 20, times: 100 },
  { takes: 2000, times: 2 },
])("asked without pause for ten seconds, work of $takes ms runs $times times", async ({ takes, times }) => {
  const work = vi.fn(() => new Promise<void>((resolve) => setTimeout(resolve, takes)));
  const request = throttled(work, 100);
  for (let ms = 0; ms < 9990; ms += 10) {
    request();
    await vi.advanceTimersByTimeAsync(10);
  }
  expect(work).toHaveBeenCalledTimes(times);
});

test.each([3_600_000, -3_600_000])("it goes on soon after the clock has jumped by %i ms", async (jump) => {
  const work = vi.fn(async () => void vi.setSystemTime(Date.now() + jump));
  const request = throttled(work, 100);
  request();
  request();
  await vi.advanceTimersByTimeAsync(10_000);
  expect(work).toHaveBeenCalledTimes(2);
});
