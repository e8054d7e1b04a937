import type { Trigger } from "../api/triggers";
import { formatCost, formatCount, formatPlural } from "../ui/format";

export function formatTime(time: string, timeZone: string): string {
  const parts = {
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
  } as const;
  return new Date(time).toLocaleString("en-GB", { ...parts, timeZone });
}

export function nameOf({ kind, ending, in_words }: Trigger): string {
  return kind === "webhook" ? `Webhook …${ending}` : in_words;
}

/** What a trigger does, in short phrases. */
export function describeTrigger(trigger: Trigger): string[] {
  const { kind, per_minute, time_zone, next_at, inputs, reuse, max_tokens, max_cost } = trigger;
  const given = Object.keys(inputs).join(", ");
  return [
    kind === "webhook" ? `At most ${formatPlural(per_minute, "request")} a minute` : time_zone,
    next_at ? `Next on ${formatTime(next_at, time_zone)}` : "",
    given && `Gives ${given}`,
    reuse ? "Reuses results" : "",
    max_tokens === null ? "" : `${formatCount(max_tokens)} tokens a run`,
    max_cost === null ? "" : `${formatCost(max_cost)} a run`,
  ];
}
