import { formatCost, formatPlural } from "../../../ui/format";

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
