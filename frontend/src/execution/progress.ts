import type { LoopCounts, Run, RunStatus, RunSummary } from "../api/types";
import { formatCount, formatPlural } from "../ui/format";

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

/** In a run by hand in which no row is unchanged, "new" would only repeat "done". */
export function tellsNewRows({ unchanged_rows, triggered_by }: RunSummary, loop: string): boolean {
  return Object.hasOwn(unchanged_rows, loop) && Boolean(triggered_by || unchanged_rows[loop]);
}

/** "5 new, 40 unchanged", or nothing. */
export function describeNewRows(run: RunSummary): string {
  const counts = run.new_rows;
  return counts && tellsNewRows(run, counts.loop)
    ? `${formatCount(counts.new)} new, ${formatCount(counts.unchanged)} unchanged`
    : "";
}

/** What a trial of the whole flow went through: "3", "20 at random", "2 for each category", "12 picked rows". */
export function describeSample({ trial, sample }: Pick<RunSummary, "trial" | "sample">): string {
  const size = formatCount(trial ?? 0);
  if (!sample) return size;
  if (sample.kind === "random") return `${size} at random`;
  return sample.column === null
    ? formatPlural(trial ?? 0, `${sample.kind} row`)
    : `${size} for each ${sample.column}`;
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
