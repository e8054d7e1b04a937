import { Button, Group, Text, Title } from "@mantine/core";
import { ArrowRight } from "lucide-react";
import type { Insight } from "../../api/reports";
import { formatCount, formatPlural } from "../../ui/format";
import { useView } from "../useView";
import { Bars, Cell, matching, nameOf, rowsLink } from "./Bars";
import { Card } from "./controls";
import { formatShare } from "./figures";
import classes from "./insight.module.css";

const LIKENESS = "Case and spacing are ignored, 3 equals 3.0, and yes equals true.";

function Invitation({ insight: { columns, suggested } }: { insight: Insight }) {
  const [view, setView] = useView();
  const likely = columns.find(({ key }) => key === suggested);
  return (
    <Card title="Agreement">
      <Text size="sm" c="dimmed">
        If a column of your list holds the right answers, pick it as the expected answer. You then see how
        often the results agree with it, and what they confuse most.
      </Text>
      {likely && (
        <Button
          size="xs"
          variant="light"
          w="fit-content"
          onClick={() => setView({ ...view, expected: likely.key })}
        >
          Check against {likely.name}
        </Button>
      )}
    </Card>
  );
}

export function Agreement({ insight }: { insight: Insight }) {
  const [view] = useView();
  const { agreement, column, columns, succeeded } = insight;
  const expected = columns.find(({ key }) => key === view.expected);
  if (!agreement || !expected) return <Invitation insight={insight} />;
  const { agreed, compared, failed } = agreement;
  const bars = agreement.confusions.map(({ expected: wanted, given, cut, count }) => ({
    name: `Expected ${wanted}, got ${nameOf(given)}`,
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
      matching({ [expected.key]: { like: wanted }, [column]: { like: given } }, cut && (given || wanted)),
    ),
  }));
  return (
    <Card title={`Agreement with ${expected.name}`}>
      <div>
        <Group gap="xs" align="baseline">
          <Text fz={28} fw={600} lh={1.2}>
            {formatShare(agreed, compared)}
          </Text>
          <Text size="sm" c="dimmed">
            {formatCount(agreed)} of {formatPlural(compared, "item")} agree
          </Text>
        </Group>
        <div className={classes.meter} aria-hidden>
          <span style={{ width: `${compared && (100 * agreed) / compared}%` }} />
        </div>
        <Text size="xs" c="dimmed">
          {LIKENESS}
          {succeeded > compared &&
            ` Left out for having no expected answer: ${formatPlural(succeeded - compared, "item")}.`}
          {failed > 0 &&
            ` Left out for having failed: ${formatPlural(failed, "item")}. Counted as wrong, that would make it ${formatShare(agreed, compared + failed)}.`}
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
