import type { RunSummary } from "../../api/types";
import { STATUSES, statusOf } from "../../ui/StatusBadge";

type Known = Pick<RunSummary, "number" | "version" | "trial" | "status" | "batch"> &
  Partial<Pick<RunSummary, "all_failed">>;

/** The latest earlier full run of another version, since that is most often the question, or else the nearest to that. */
export function likeliestOther<T extends Known>(run: Known, latestFirst: T[]): T | undefined {
  const appeal = (other: T) =>
    8 * Number(!other.batch === !run.batch) +
    4 * Number(other.trial === null) +
    2 * Number(other.version !== run.version) +
    Number(other.number < run.number);
  return latestFirst.toSorted((a, b) => appeal(b) - appeal(a))[0];
}

export function describeRun(run: Known & { name: string; models: string[] }): string {
  const state = run.trial ? `trial of ${run.trial}` : STATUSES[statusOf(run)].label.toLowerCase();
  return [`Run ${run.number}`, run.name, run.models.join(", "), `version ${run.version}`, state]
    .filter(Boolean)
    .join(" · ");
}
