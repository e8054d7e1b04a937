import { Text } from "@mantine/core";
import type { Insight } from "../../api/reports";
import { formatCount, formatPlural } from "../../ui/format";
import { useView } from "../useView";
import { Bars, Cell, matching, nameOf, rowsLink } from "./Bars";
import { Card } from "./controls";
import { Histogram } from "./Histogram";

export function Values({ insight }: { insight: Insight }) {
  const [view] = useView();
  const { column, histogram, succeeded, distinct, exact } = insight;
  const name = insight.columns.find(({ key }) => key === column)?.name;
  const bars = insight.bars.map(({ text, cut, count }) => ({
    name: nameOf(text),
    label: <Cell text={text} />,
    count,
    to: rowsLink(view, matching({ [column]: text }, cut && text)),
  }));
  const others = succeeded - (histogram?.count ?? succeeded);
  const variety = exact
    ? formatPlural(distinct, "different value")
    : `Over ${formatCount(distinct)} different values`;
  return (
    <Card title={`Values of ${name}`} about={`${variety} in ${formatPlural(succeeded, "item")}`}>
      {histogram && (
        <Histogram
          histogram={histogram}
          linkTo={({ low, high }) => rowsLink(view, { where: { [column]: [low, high] } })}
        />
      )}
      {histogram && (
        <Text size="xs" c="dimmed">
          {others > 0 &&
            `${formatPlural(others, "item")} without a number ${others === 1 ? "is" : "are"} not drawn above. `}
          The commonest values:
        </Text>
      )}
      <Bars key={column} label="Values" bars={bars} total={succeeded} first={histogram ? 4 : 13} />
      {!exact && (
        <Text size="xs" c="dimmed">
          With so many different values, these counts may be a little too low.
        </Text>
      )}
    </Card>
  );
}
