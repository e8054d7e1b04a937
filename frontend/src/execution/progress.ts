import type { LoopCounts, Run, RunStatus, RunSummary } from "../api/types";
import { formatCount } from "../ui/format";

export function hasEnded(status: RunStatus): boolean {
  return status === "succeeded" || status === "partial" || status === "failed" || status === "cancelled";
}

export function finishedCount({ succeeded, failed }: LoopCounts): number {
  return succeeded + failed;
}

/** "1,850 of 3,080 done, 9 failed" for the first loop to begin, which is an outermost one. */
export function describeProgress({ loops }: Pick<RunSummary, "loops">): string {
  const [counts] = Object.values(loops);
  if (!counts) return "";
  const done = `${formatCount(counts.succeeded)} of ${formatCount(counts.source_total)} done`;
  return counts.failed ? `${done}, ${formatCount(counts.failed)} failed` : done;
}

export function secondsTaken({ started_at, finished_at }: RunSummary): number | null {
  return started_at && finished_at ? (Date.parse(finished_at) - Date.parse(started_at)) / 1000 : null;
}

/** A child run is retried through its parent for as long as it is unfinished. */
export function canRetry({ can_edit, status, parent }: Run): boolean {
  return can_edit && (hasEnded(status) || (parent === null && (status === "paused" || status === "waiting")));
}

export function retryLabel(run: Run): string {
  return run.trial ? "Run the rest" : "Retry";
}
