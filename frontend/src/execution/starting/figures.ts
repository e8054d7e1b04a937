import type { Schemas } from "../../api/types";
import { formatCost, formatCount, formatPlural } from "../../ui/format";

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

/** "Saves $0.38", in the best unit that is known. A tier saves no tokens, so without a price it has no figure. */
export function describeSaving({ kind, cost, tokens, calls }: Schemas["PossibleSaving"]): string {
  if (cost && cost > 0) return `Saves ${formatCost(cost)}`;
  if (kind === "batch" || kind === "flex") return cost === null ? "Half the price" : "Saves nothing here";
  if (!cost && tokens && tokens > 0) return `Saves ${roughSpending({ cost, tokens })}`;
  return `Saves ${formatPlural(calls, "call")}${cost || tokens ? ", but costs more" : ""}`;
}

type Figures = Omit<Schemas["Estimate"], "is_least" | "has_flex">;

/** "4 to 7 minutes". Nothing if both ends read the same. */
function span(range: number[] | null, write: (value: number) => string): string | undefined {
  const [low, high] = range?.map(write) ?? [];
  if (!low || !high || low === high) return undefined;
  const unit = / [a-z]+?(?=s?$)/;
  const isShared = low.match(unit)?.[0] === high.match(unit)?.[0];
  return `${isShared ? low.replace(/ [a-z]+$/, "") : low} to ${high}`;
}

/** "$0.38 to $0.46, and 4 to 7 minutes", as far as the ranges are known and wide enough to show. */
export function describeRange({
  cost,
  cost_range,
  tokens_range,
  seconds_range,
  batch_hours,
}: Figures): string | undefined {
  const spending = cost
    ? span(cost_range, formatCost)
    : span(tokens_range, (tokens) => formatPlural(Math.round(Number(tokens.toPrecision(2))), "token"));
  return (
    [spending, !batch_hours && span(seconds_range, roughDuration)].filter(Boolean).join(", and ") || undefined
  );
}

/** How far the figures can be trusted: their range, and a warning if the items tried may be unlike the rest. */
export function describeCertainty(figures: Figures): string {
  const [{ basis }, range] = [figures, describeRange(figures)];
  if (!basis || basis.is_representative) return range ? `Likely ${range}.` : "";
  const { kind, items } = basis;
  const chosen = kind === "wrong" || kind === "picked" ? `${kind} item` : "item";
  const these =
    kind === "first" && items > 1 ? `the first ${formatCount(items)} items` : formatPlural(items, chosen);
  const spread = range ? `If the rest are alike, ${range}.` : "The rest may differ.";
  return `That goes by ${these}, which is no random sample. ${spread}`;
}
