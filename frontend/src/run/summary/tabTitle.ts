import type { LoopCounts } from "../../api/types";
import { STATUSES, type Status } from "../../ui/StatusBadge";
import { finishedCount } from "../progress";

/** Comes first in the tab's title, where little else fits. */
export function tabProgress(status: Status, counts: LoopCounts | undefined): string {
  if (status !== "running" || !counts?.total) return STATUSES[status].label;
  return `${Math.floor((100 * finishedCount(counts)) / counts.total)}%`;
}
