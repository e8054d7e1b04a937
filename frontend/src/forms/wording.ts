import { roughDuration } from "../execution/starting/figures";
import { formatCost, formatCount, formatPlural } from "../ui/format";
import type { Filled } from "./entries";
import type { Estimate, FormRun } from "./requests";

const NOUNS: Record<string, string> = { documents: "document", pages: "page", lines: "line" };
const all = new Intl.ListFormat("en-GB");

export const joined = (words: string[]) => all.format(words);
export const quoted = (names: string[]) => joined(names.map((name) => `“${name}”`));

const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** What the given files' entries are called, all together. */
export function nounOf({ files }: Filled): string {
  const nouns = [...files.values()].map(({ read }) => NOUNS[read?.reading.format ?? ""] ?? "row");
  const [noun, another] = new Set(nouns);
  return noun && !another ? noun : "item";
}

/** "About $0.12 and 2 minutes." A cost that is not known is never given as none. */
export function describeEstimate(estimate: Estimate): string {
  const { calls, reused, is_least, cost, tokens, batch_hours } = estimate;
  const seconds = batch_hours ? null : estimate.seconds;
  if (!calls && !is_least)
    return reused ? "Every result is there from an earlier run, so it costs nothing." : "It costs nothing.";
  const figures = [cost ? formatCost(cost) : [], seconds === null ? [] : roughDuration(seconds)].flat();
  return [
    figures.length && `${is_least ? "At least" : "About"} ${joined(figures)}.`,
    batch_hours && `The results come within ${batch_hours} hours.`,
    cost === null &&
      tokens !== 0 &&
      `The ${seconds === null && !batch_hours ? "cost and the time are" : "cost is"} not known yet.`,
    reused && `${formatPlural(reused, "result")} from earlier runs will be used again, at no cost.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** "38 of 40 done, 2 failed". */
export function describeProgress({ progress }: FormRun): string | undefined {
  if (!progress) return undefined;
  const done = `${formatCount(progress.done)} of ${formatCount(progress.total)} done`;
  return progress.failed ? `${done}, ${formatCount(progress.failed)} failed` : done;
}

export function titleOf({ files, number }: FormRun): string {
  return files.length ? joined(files) : `Run ${number}`;
}

/** "Rows 3, 7 and 12 more". */
export function describeRows({ noun, rows, count }: FormRun["failures"][number]): string {
  if (!rows.length) return formatPlural(count, noun);
  const named = joined(count > rows.length ? [...rows, `${formatCount(count - rows.length)} more`] : rows);
  return noun === "document" ? named : `${capitalised(noun)}${count === 1 ? "" : "s"} ${named}`;
}
