import type { Side, TrialTable, Variant } from "../../api/trialTable";
import { formatCount, formatPlural } from "../../ui/format";

/** "3 better, 1 worse", or else how many answers differ. */
export function describeChanges(side: Side): string | undefined {
  if (!side.difference) return undefined;
  const { better, worse, changed } = side.difference;
  if (better + worse === 0 && describeSameness(side)) return describeSameness(side);
  if (!changed) return "The same answers";
  if (better + worse === 0) return `${formatPlural(changed, "answer")} changed`;
  return `${formatCount(better)} better, ${formatCount(worse)} worse`;
}

/** Rows that share a call should answer as they do alone, so for such a variant the equal answers are counted. */
export function describeSameness({ difference, variant }: Side): string | undefined {
  if (!difference || !variant || !("rows_per_call" in variant.changes)) return undefined;
  const { compared, changed } = difference;
  return `${formatCount(compared - changed)} of ${formatCount(compared)} agree with A`;
}

/** Nothing if no row has become right or wrong, since there is then no difference to judge. */
export function judgeDifference({ difference }: Side): string | undefined {
  if (!difference || difference.better + difference.worse === 0) return undefined;
  if (difference.may_be_chance) return "may be chance";
  return difference.better > difference.worse ? "a real gain" : "a real loss";
}

function modelIn({ connection, model }: Record<string, unknown>): string {
  return [connection, model].filter(Boolean).join(" · ");
}

/** What sets a variant apart, in a few words. */
export function describeVariant({ letter, changes, tried, in_use }: Variant): string {
  if (letter === "A") return tried && !in_use ? "As it was" : "The step";
  const { temperature, reasoning_effort: effort, rows_per_call: rows } = changes;
  const parts = [
    ("connection" in changes || "model" in changes) && (modelIn(changes) || "default model"),
    "prompt" in changes && "other prompt",
    "instructions" in changes && (changes.instructions === null ? "no instructions" : "other instructions"),
    "temperature" in changes && (temperature === null ? "default temperature" : `temperature ${temperature}`),
    "reasoning_effort" in changes && (effort === null ? "effort not set" : `effort ${effort}`),
    "rows_per_call" in changes && `${formatPlural(Number(rows ?? 1), "row")} per call`,
  ];
  return parts.filter(Boolean).join(", ");
}

export type Filter = "wrong" | "now_right" | "now_wrong" | "changed" | "failed";

export function filterTitles({ step }: TrialTable): Record<Filter, string> {
  return step
    ? { wrong: "Any wrong", now_right: "Better", now_wrong: "Worse", changed: "Differ", failed: "Failed" }
    : {
        wrong: "Wrong",
        now_right: "Now right",
        now_wrong: "Now wrong",
        changed: "Changed",
        failed: "Failed",
      };
}
