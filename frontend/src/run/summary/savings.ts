import type { Run } from "../../api/types";
import { formatCompact, formatCost, formatPlural } from "../../ui/format";

type Saving = Run["saved"][number];

const SAVED_BY: Record<Saving["way"], string> = {
  reuse: "Reuse",
  identical: "Asking identical prompts once",
  rows_per_call: "Several rows to a call",
  tier: "The price tier",
  cache: "The provider's cache",
};

/** A way may cost more than it saves, as a cache does that was written and not read. */
function describeSaving({ way, calls, tokens, cost, estimated }: Saving): string[] {
  const about = estimated ? "about " : "";
  const dollars = cost ?? 0;
  const gains = [
    calls > 0 && formatPlural(calls, "call"),
    tokens > 0 && `${about}${formatCompact(tokens)} tokens`,
    dollars > 0 && `${about}${formatCost(dollars)}`,
  ].filter(Boolean);
  const said = [
    gains.length > 0 && `saved ${gains.join(", ")}`,
    dollars < 0 && `cost ${about}${formatCost(-dollars)} more`,
  ].filter(Boolean);
  return said.length > 0 ? [`${SAVED_BY[way]} ${said.join(", but ")}.`] : [];
}

export function describeSavings(saved: Saving[]): string {
  return saved.flatMap(describeSaving).join(" ");
}
