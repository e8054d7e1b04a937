import { Tooltip } from "@mantine/core";
import type { Side } from "../../api/trialTable";
import {
  describeBasis,
  describeInterval,
  formatAgreement,
  formatMargin,
  restsOnReviews,
} from "../../scoring/words";
import { formatCount, formatPlural } from "../../ui/format";
import classes from "./TrialPanel.module.css";

type Score = NonNullable<Side["score"]>;

function explain(score: Score): string {
  const { agreed, compared, failed } = score;
  const sentences = [
    `${formatCount(agreed)} of ${formatPlural(compared, "row")} got the expected answer.`,
    !restsOnReviews(score) && describeInterval(score),
    describeBasis(score),
    failed > 0 && `That leaves out ${formatPlural(failed, "row")} that failed.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** "75.0% ± 7.4 agree", or nothing while no row can be scored. A brief one leaves out the count. */
export function Agreement({
  score,
  isSoFar,
  isBrief,
}: {
  score: Score;
  isSoFar?: boolean;
  isBrief?: boolean;
}) {
  const { agreed, compared, margin } = score;
  if (!compared) return null;
  const isOfReviews = restsOnReviews(score);
  const count = `${formatCount(agreed)} of ${formatCount(compared)}`;
  return (
    <Tooltip label={explain(score)} multiline maw={320}>
      <span className={classes.agreement}>
        <b>{isOfReviews ? count : formatAgreement(score)}</b> {isOfReviews ? "checked" : formatMargin(margin)}
        {isBrief && !isOfReviews && score.is_weighted && " weighted"}
        {!isBrief && (isOfReviews ? " rows agree" : isSoFar ? " agree so far" : " agree")}{" "}
        {!isBrief && !isOfReviews && <span>{score.is_weighted ? `weighted, from ${count}` : count}</span>}
      </span>
    </Tooltip>
  );
}
