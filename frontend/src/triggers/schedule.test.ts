import { expect, test } from "vitest";
import { cronOf, scheduleOf } from "./schedule";

test.each([
  ["15 * * * *", "hour"],
  ["5 9 * * *", "day"],
  ["0 18 * * 1-5", "weekday"],
  ["30 0 * * 0", "week"],
  ["0 * * * 1", "custom"],
  ["*/5 * * * *", "custom"],
  ["0 9 1 * *", "custom"],
])("%s opens as it was saved", (cron, every) => {
  expect([scheduleOf(cron).every, cronOf(scheduleOf(cron))]).toEqual([every, cron]);
});
