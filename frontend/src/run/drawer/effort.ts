import type { StepRecord } from "../../api/types";
import { formatCost, formatDuration, formatPlural } from "../../ui/format";

type Effort = Pick<StepRecord, "duration" | "tokens" | "tokens_estimated"> & { cost?: number | null };

/** "0.6 s · 412 tokens · $0.0003", leaving out what does not apply. */
export function describeEffort({ duration, tokens, cost, tokens_estimated }: Effort): string {
  return [
    duration !== null && formatDuration(duration),
    tokens && `${formatPlural(tokens, "token")}${tokens_estimated ? " (estimated)" : ""}`,
    cost && formatCost(cost),
  ]
    .filter(Boolean)
    .join(" · ");
}
