/** The common schedules, which can be chosen without writing cron. */
export type Schedule =
  | { every: "hour"; minute: number }
  | { every: "day" | "weekday"; time: string }
  | { every: "week"; time: string; weekday: number }
  | { every: "custom"; cron: string };

const DAYS = { day: "*", weekday: "1-5" };

export function cronOf(schedule: Schedule): string {
  if (schedule.every === "custom") return schedule.cron;
  if (schedule.every === "hour") return `${schedule.minute} * * * *`;
  if (!schedule.time) return "";
  const [hour, minute] = schedule.time.split(":").map(Number);
  return `${minute} ${hour} * * ${schedule.every === "week" ? schedule.weekday : DAYS[schedule.every]}`;
}

export function scheduleOf(cron: string): Schedule {
  const [, minute = "", hour = "", days] = /^(\d\d?) (\d\d?|\*) \* \* (\*|1-5|[0-6])$/.exec(cron) ?? [];
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (hour === "*" && days === "*") return { every: "hour", minute: Number(minute) };
  if (!days || hour === "*") return { every: "custom", cron };
  if (days === DAYS.day || days === DAYS.weekday)
    return { every: days === DAYS.day ? "day" : "weekday", time };
  return { every: "week", time, weekday: Number(days) };
}

/** The same time of day, where both have one. */
export function changeSchedule(before: Schedule, every: Schedule["every"]): Schedule {
  const time = "time" in before ? before.time : "09:00";
  if (every === "custom") return { every, cron: cronOf(before) };
  if (every === "hour") return { every, minute: 0 };
  return every === "week" ? { every, time, weekday: 1 } : { every, time };
}
