import { Button, Group, Text, Title } from "@mantine/core";
import { ArrowRight } from "lucide-react";
import type { Insight } from "../../api/reports";
import type { OutlineNode, Run } from "../../api/types";
import {
  describeBasis,
  describeInterval,
  formatAgreement,
  formatMargin,
  formatShare,
  restsOnReviews,
} from "../../scoring/words";
import { formatCount, formatPlural } from "../../ui/format";
import { useView } from "../useView";
import { Bars, Cell, matching, nameOf, rowsLink } from "./Bars";
import { Card, useScoreAgainst } from "./controls";
import classes from "./insight.module.css";

const LIKENESS = "Case and spacing are ignored, 3 equals 3.0, and yes equals true.";

interface Props {
  run: Run;
  loop: OutlineNode;
  insight: Insight;
}

function Invitation({ run, loop, insight }: Props) {
  const scoreAgainst = useScoreAgainst({ run, loop, choice: insight });
  const likely = insight.columns.find(({ key }) => key === insight.suggested);
  return (
    <Card title="Agreement">
      <Text size="sm" c="dimmed">
        If a column of your list holds the right answers, pick it as the expected answer. You then see how
        often the results agree with it, and what they confuse most. Rows that you correct or confirm in the
        table count too.
      </Text>
      {likely && (
        <Button size="xs" variant="light" w="fit-content" onClick={() => scoreAgainst(likely.key)}>
          Check against {likely.name}
        </Button>
      )}
    </Card>
  );
}

export function Agreement(props: Props) {
  const { insight } = props;
  const [view] = useView();
  const { agreement, column, columns } = insight;
  const expected = columns.find(({ key }) => key === insight.expected);
  if (!agreement) return <Invitation {...props} />;
  const { agreed, compared, failed, unlabelled } = agreement;
  const basis = describeBasis(agreement);
  // A margin is about a fair sample, which rows that people picked are not.
  const hasMargin = compared > 0 && !restsOnReviews(agreement);
  const bars = agreement.confusions.map(({ expected: wanted, given, cut, count }) => ({
    name: `Expected ${nameOf(wanted)}, got ${nameOf(given)}`,
    label: (
      <>
        <Cell text={wanted} />
        <ArrowRight size={13} role="img" aria-label="answered as" />
        <Cell text={given} />
      </>
    ),
    count,
    to: rowsLink(
      view,
      matching(
        { [column]: { answered: given, expected: wanted, labels: insight.expected } },
        cut && (given || wanted),
      ),
    ),
  }));
  return (
    <Card title={`Agreement with ${expected?.name ?? "people’s corrections"}`}>
      <div>
        <Group gap="xs" align="baseline">
          <Text fz={28} fw={600} lh={1.2}>
            {formatAgreement(agreement)}
          </Text>
          {hasMargin && (
            <Text fz="lg" c="dimmed">
              {formatMargin(agreement.margin)}
            </Text>
          )}
          <Text size="sm" c="dimmed">
            {formatCount(agreed)} of {formatPlural(compared, "item")} agree
          </Text>
        </Group>
        <div className={classes.meter} aria-hidden>
          <span style={{ width: `${100 * (agreement.share ?? 0)}%` }} />
        </div>
        {basis && (
          <Text size="sm" mb={4}>
            {basis}
          </Text>
        )}
        <Text size="xs" c="dimmed">
          {hasMargin && `${describeInterval(agreement)} `}
          {agreement.reviewed > 0 && "It counts the step’s own answers, as they were before any correction. "}
          {LIKENESS}
          {unlabelled > 0 && ` Left out for having no expected answer: ${formatPlural(unlabelled, "item")}.`}
          {failed > 0 &&
            ` Left out for having failed: ${formatPlural(failed, "item")}. Counted as wrong, that would make it ${formatShare(agreed, compared + failed)}${agreement.is_weighted ? " of these rows, unweighted" : ""}.`}
        </Text>
      </div>
      {bars.length > 0 && (
        <div>
          <Group justify="space-between" align="baseline" mb={4}>
            <Title order={3} fz="sm">
              Commonest confusions
            </Title>
            <Text size="xs" c="dimmed">
              Expected → result, of {formatPlural(compared - agreed, "disagreement")}
              {!agreement.exact && " (counts may be low)"}
            </Text>
          </Group>
          <Bars
            key={column}
            label="Confusions"
            bars={bars}
            total={compared - agreed}
            first={8}
            tone="wrong"
          />
        </div>
      )}
    </Card>
  );
}
