import { Text } from "@mantine/core";
import { Link } from "react-router";
import type { Comparison } from "../../api/reports";
import { formatCost, formatCount, formatDuration, formatPlural } from "../../ui/format";
import { describeRatio, formatShare } from "../insight/figures";
import classes from "./compare.module.css";

type Side = Comparison["this"];

interface Figure {
  name: string;
  value: (side: Side) => number | null;
  format: (value: number) => string;
  /** How a difference reads, where not as a value does. */
  formatChange?: (size: number) => string;
  /** A difference is also given as a share of the other run's value. */
  isRatio?: boolean;
}

const MAKING: Figure[] = [
  { name: "Cost to make", value: ({ spent }) => spent.cost, format: formatCost, isRatio: true },
  { name: "Tokens", value: ({ spent }) => spent.tokens, format: formatCount, isRatio: true },
  { name: "Time in calls", value: ({ spent }) => spent.seconds, format: formatDuration, isRatio: true },
];

const FAILED: Figure = {
  name: "Failed",
  value: ({ run, loop }) => run.loops[loop]?.failed ?? 0,
  format: formatCount,
};

function agreementWith(expected: string): Figure {
  return {
    name: `Agrees with ${expected}`,
    value: ({ right, compared }) => (compared ? right / compared : null),
    format: (share) => formatShare(share, 1),
    formatChange: (size) => `${(100 * size).toFixed(1)} points`,
  };
}

function describeChange(figure: Figure, from: number | null, to: number | null): string {
  if (from === null || to === null) return "";
  if (from === to) return "same";
  const change = `${to > from ? "+" : "−"}${(figure.formatChange ?? figure.format)(Math.abs(to - from))}`;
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
            <td>{from === null ? "Unknown" : figure.format(from)}</td>
            <td>{to === null ? "Unknown" : figure.format(to)}</td>
            <td>{describeChange(figure, from, to)}</td>
          </tr>
        );
      })}
    </tbody>
  );
}

export function Scores({ comparison, expected }: { comparison: Comparison; expected: string | undefined }) {
  const { other, this: own, both_succeeded: both } = comparison;
  const sides = [other, own];
  const hasReused = sides.some(({ run }) => run.made !== null);
  const ofBoth = expected === undefined ? MAKING : [agreementWith(expected), ...MAKING];
  return (
    <>
      <table className={classes.scores} aria-label="The two runs">
        <thead>
          <tr>
            <td />
            <th scope="col">
              <Link to={`/runs/${other.run.id}`}>Run {other.run.number}</Link>
            </th>
            <th scope="col">Run {own.run.number} (this)</th>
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
