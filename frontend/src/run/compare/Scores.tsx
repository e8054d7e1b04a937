import { Text } from "@mantine/core";
import { Link } from "react-router";
import type { Comparison } from "../../api/reports";
import {
  describeBasis,
  describeDifference,
  formatMargin,
  formatShare,
  restsOnReviews,
} from "../../scoring/words";
import { formatCost, formatCount, formatDuration, formatPlural } from "../../ui/format";
import { describeRatio } from "../insight/figures";
import classes from "./compare.module.css";

type Side = Comparison["this"];

interface Figure {
  name: string;
  value: (side: Side) => number | null;
  format: (value: number, side: Side) => string;
  formatChange: (size: number) => string;
  /** A difference is also given as a share of the other run's value. */
  isRatio?: boolean;
}

const MAKING: Figure[] = [
  {
    name: "Cost to make",
    value: ({ spent }) => spent.cost,
    format: formatCost,
    formatChange: formatCost,
    isRatio: true,
  },
  {
    name: "Tokens",
    value: ({ spent }) => spent.tokens,
    format: formatCount,
    formatChange: formatCount,
    isRatio: true,
  },
  {
    name: "Time in calls",
    value: ({ spent }) => spent.seconds,
    format: formatDuration,
    formatChange: formatDuration,
    isRatio: true,
  },
];

const FAILED: Figure = {
  name: "Failed",
  value: ({ run, loop }) => run.loops[loop]?.failed ?? 0,
  format: formatCount,
  formatChange: formatCount,
};

function agreementWith(expected: string, hasMargin: boolean): Figure {
  return {
    name: `Agrees with ${expected}`,
    value: ({ share }) => share,
    format: (share, { margin }) => `${formatShare(share, 1)} ${hasMargin ? formatMargin(margin) : ""}`.trim(),
    formatChange: (size) => `${(100 * size).toFixed(1)} points`,
  };
}

function describeChange(figure: Figure, from: number | null, to: number | null): string {
  if (from === null || to === null) return "";
  if (from === to) return "same";
  const change = `${to > from ? "+" : "−"}${figure.formatChange(Math.abs(to - from))}`;
  return figure.isRatio && from > 0 ? `${change} (${describeRatio(from, to)})` : change;
}

function Figures({
  title,
  figures,
  comparison,
}: {
  title: string;
  figures: Figure[];
  comparison: Comparison;
}) {
  return (
    <tbody>
      <tr>
        <th scope="rowgroup" colSpan={4} className={classes.group}>
          {title}
        </th>
      </tr>
      {figures.map((figure) => {
        const [from, to] = [figure.value(comparison.other), figure.value(comparison.this)];
        return (
          <tr key={figure.name}>
            <th scope="row">{figure.name}</th>
            <td>{from === null ? "Unknown" : figure.format(from, comparison.other)}</td>
            <td>{to === null ? "Unknown" : figure.format(to, comparison.this)}</td>
            <td>{describeChange(figure, from, to)}</td>
          </tr>
        );
      })}
    </tbody>
  );
}

function Name({ side: { run } }: { side: Side }) {
  if (!run.name) return null;
  return (
    <Text size="xs" c="dimmed" maw={150} ml="auto" truncate title={run.name}>
      {run.name}
    </Text>
  );
}

export function Scores({ comparison, expected }: { comparison: Comparison; expected: string | undefined }) {
  const { other, this: own, both_succeeded: both } = comparison;
  const sides = [other, own];
  const hasReused = sides.some(({ run }) => run.made !== null);
  const basis = { ...comparison, compared: own.compared, is_weighted: own.is_weighted };
  const ofBoth =
    expected === undefined ? MAKING : [agreementWith(expected, !restsOnReviews(basis)), ...MAKING];
  return (
    <>
      <table className={classes.scores} aria-label="The two runs">
        <thead>
          <tr>
            <td />
            <th scope="col">
              <Link to={`/runs/${other.run.id}`}>Run {other.run.number}</Link>
              <Name side={other} />
            </th>
            <th scope="col">
              Run {own.run.number} (this)
              <Name side={own} />
            </th>
            <th scope="col">Change</th>
          </tr>
        </thead>
        {both > 0 && (
          <Figures
            title={`The ${formatPlural(both, "item")} done in both`}
            figures={ofBoth}
            comparison={comparison}
          />
        )}
        <Figures title="All of each run’s items" figures={[FAILED]} comparison={comparison} />
      </table>
      {own.compared > 0 && <Text size="sm">{describeDifference(comparison.difference)}</Text>}
      {describeBasis(basis) && (
        <Text size="xs" c="dimmed">
          {describeBasis(basis)}
        </Text>
      )}
      {sides.some(({ spent }) => spent.tokens_estimated) && (
        <Text size="xs" c="dimmed">
          Tokens and cost are partly estimated, since not every call was counted by its server.
        </Text>
      )}
      {hasReused && both > 0 && (
        <Text size="xs" c="dimmed">
          A reused result counts with what it took when it was made.
        </Text>
      )}
    </>
  );
}
