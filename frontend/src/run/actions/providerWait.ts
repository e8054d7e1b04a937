import type { Run } from "../../api/types";
import { formatCompact, formatCost, formatCount, formatPlural } from "../../ui/format";

export type Provider = NonNullable<Run["provider"]>;

/** "1,200 of 3,080 requests finished, 2 failed". */
export function describeCounts({ requests, finished, failed }: Provider): string {
  const done = `${formatCount(finished)} of ${formatPlural(requests, "request")} finished`;
  return failed ? `${done}, ${formatCount(failed)} failed` : done;
}

export function describeReserve({ reserved, reserved_tokens }: Provider): string {
  return `About ${reserved === null ? `${formatCompact(reserved_tokens)} tokens` : formatCost(reserved)} reserved`;
}

/** What finishing now would ask again, and its estimate at the batch price. A failed line is asked again too. */
export function restOf({ requests, finished, reserved }: Provider) {
  const open = Math.max(0, requests - finished);
  return { open, cost: reserved === null || !requests ? null : (reserved * open) / requests };
}
