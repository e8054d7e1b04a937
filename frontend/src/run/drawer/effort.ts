import type { StepRecord } from "../../api/types";
import { formatCost, formatDuration, formatPlural } from "../../ui/format";

/** "0.6 s · 412 tokens · $0.0003", leaving out what does not apply. */
export function describeEffort({
  duration,
  tokens,
  cost,
}: Pick<StepRecord, "duration" | "tokens"> & { cost?: number | null }): string {
  return [
    duration !== null && formatDuration(duration),
    tokens && formatPlural(tokens, "token"),
    cost && formatCost(cost),
  ]
    .filter(Boolean)
    .join(" · ");
}
