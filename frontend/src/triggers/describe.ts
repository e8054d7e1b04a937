import { CalendarClock, ClipboardList, Webhook } from "lucide-react";
import type { Trigger } from "../api/triggers";
import { formatCost, formatCount, formatPlural } from "../ui/format";

/** In the order in which they are offered. `occasion` is what starts one run. */
export const KINDS = {
  form: { Icon: ClipboardList, color: "teal", occasion: "try" },
  schedule: { Icon: CalendarClock, color: "grape", occasion: "time" },
  webhook: { Icon: Webhook, color: "cyan", occasion: "request" },
} as const;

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

export function nameOf({ kind, ending, in_words, title }: Trigger, flowName: string): string {
  return { webhook: `Webhook …${ending}`, schedule: in_words, form: title || flowName }[kind];
}

/** What a trigger does, in short phrases. */
export function describeTrigger(trigger: Trigger): string[] {
  const { kind, per_minute, time_zone, next_at, inputs, from_flow, reuse, max_tokens, max_cost } = trigger;
  const given = [...Object.keys(inputs), ...from_flow].join(", ");
  return [
    { webhook: `At most ${formatPlural(per_minute, "request")} a minute`, schedule: time_zone, form: "Form" }[
      kind
    ],
    next_at ? `Next on ${formatTime(next_at, time_zone)}` : "",
    given && `Gives ${given}`,
    reuse ? "Only new and changed rows" : kind === "schedule" ? "Every row, each time" : "",
    max_tokens === null ? "" : `${formatCount(max_tokens)} tokens a run`,
    max_cost === null ? "" : `${formatCost(max_cost)} a run`,
  ];
}
