import type { DryRun } from "../../api/types";
import { formatCost, formatPlural } from "../../ui/format";

export function needsAsking({ is_large, changes }: DryRun): boolean {
  return is_large || changes.length > 0;
}

/** No more exact than a few items can make it. */
export function roughDuration(seconds: number): string {
  if (seconds < 57.5)
    return formatPlural(
      seconds < 10 ? Math.max(1, Math.round(seconds)) : Math.round(seconds / 5) * 5,
      "second",
    );
  if (seconds < 90 * 60) return formatPlural(Math.round(seconds / 60), "minute");
  const hours = Math.round(seconds / 3600);
  return hours < 48 ? formatPlural(hours, "hour") : formatPlural(Math.round(hours / 24), "day");
}

/** Money where the price is known, tokens where it is not, and nothing where no model is called. */
export function roughSpending({ cost, tokens }: { cost: number | null; tokens: number }): string | undefined {
  if (cost) return formatCost(cost);
  return tokens ? formatPlural(Number(tokens.toPrecision(2)), "token") : undefined;
}

/** Whether a step that may spend tokens has any call to make. */
export function callsModels({ steps }: DryRun): boolean {
  return steps.some(
    ({ kind, calls, possible }) => ["llm", "subflow"].includes(kind) && (calls || possible !== 0),
  );
}

export function isCapped({ caps }: DryRun): boolean {
  return caps.max_tokens !== null || caps.max_cost !== null;
}

/** A cap holds back only model calls, so beside other requests it would promise too much. */
export function offersCaps(preview: DryRun): boolean {
  return callsModels(preview) || isCapped(preview);
}
