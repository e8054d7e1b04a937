import type { PairedDifference, RunScore } from "../api/scores";
import { formatCount, formatPlural } from "../ui/format";

/** Never 100% or 0% for a share that is only near it. */
export function formatShare(part: number, whole: number): string {
  if (whole === 0) return "–";
  if (part === 0 || part === whole) return part ? "100%" : "0%";
  const percent = (100 * part) / whole;
  if (percent < 0.1) return "<0.1%";
  return percent > 99.9 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

/** In points. No sample is without error, so it is never 0. */
export function formatMargin(margin: number | null): string {
  return margin === null ? "" : `± ${Math.max(0.1, 100 * margin).toFixed(1)}`;
}

export function formatAgreement({ share }: Pick<RunScore, "share">): string {
  return share === null ? "–" : formatShare(share, 1);
}

/** What the margin means. */
export function describeInterval(
  score: Pick<RunScore, "low" | "high" | "is_weighted" | "is_representative">,
): string {
  const { low, high, is_weighted, is_representative } = score;
  if (!is_representative)
    return "These rows are no random sample, so the whole list may differ by more than the margin.";
  return `On ${is_weighted ? "the whole list" : "other rows like these"}, expect ${formatShare(low, 1)} to ${formatShare(high, 1)} (95% confidence).`;
}

export function describeDifference({
  better,
  worse,
  may_be_chance,
}: Omit<PairedDifference, "p_value">): string {
  if (better + worse === 0) return "The same rows are right in both.";
  const counts = `${formatPlural(better, "row")} became right and ${formatCount(worse)} wrong`;
  if (better === worse) return `${counts}, so neither is better.`;
  if (may_be_chance) return `${counts}. That difference may be chance.`;
  return `${counts}. That is ${better > worse ? "better" : "worse"} by more than chance.`;
}

type Basis = Pick<RunScore, "compared" | "reviewed" | "examples"> & { is_weighted?: boolean };

/** People look at the rows that seem wrong, so such a figure says little about the others. */
export function restsOnReviews({ compared, reviewed }: Omit<Basis, "examples">): boolean {
  return compared > 0 && reviewed === compared;
}

/** What a reader must know of the rows behind a figure, or nothing. */
export function describeBasis(basis: Basis): string {
  const { reviewed, examples } = basis;
  const sentences = [
    basis.is_weighted &&
      "The percentage is weighted: each value’s rows count by that value’s share of the list.",
    restsOnReviews(basis)
      ? `This rests only on the ${formatPlural(reviewed, "row")} that people chose to correct or confirm, which may not be typical of the list.`
      : reviewed > 0 &&
        `For ${formatPlural(reviewed, "row")}, a person’s correction or confirmation is the expected answer.`,
    examples > 0 &&
      `${formatPlural(examples, "row")} ${examples === 1 ? "is" : "are"} left out for being among the step’s examples.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
