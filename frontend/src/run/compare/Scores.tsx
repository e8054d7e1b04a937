import { Text } from "@mantine/core";
import { Link } from "react-router";
import type { Comparison } from "../../api/reports";
import { formatCost, formatCount, formatDuration } from "../../ui/format";
import { formatShare } from "../insight/figures";
import classes from "./compare.module.css";

type Side = Comparison["this"];

interface Figure {
  name: string;
  value: (side: Side) => number | null;
  format: (value: number) => string;
  /** How a difference reads, where not as a value does. */
  formatChange?: (size: number) => string;
}

const FIGURES: Figure[] = [
  { name: "Failed", value: ({ run, loop }) => run.loops[loop]?.failed ?? 0, format: formatCount },
  { name: "Tokens", value: ({ spent }) => spent.tokens, format: formatCount },
  { name: "Cost", value: ({ spent }) => spent.cost, format: formatCost },
  { name: "Time", value: ({ spent }) => spent.seconds, format: formatDuration },
];

function agreementWith(expected: string): Figure {
  return {
    name: `Agrees with ${expected}`,
    value: ({ right, compared }) => (compared ? right / compared : null),
    format: (share) => formatShare(share, 1),
    formatChange: (size) => `${(100 * size).toFixed(1)} points`,
  };
}

function describeChange(
  { format, formatChange = format }: Figure,
  from: number | null,
  to: number | null,
): string {
  if (from === null || to === null) return "";
  return from === to ? "same" : `${to > from ? "+" : "−"}${formatChange(Math.abs(to - from))}`;
}

export function Scores({ comparison, expected }: { comparison: Comparison; expected: string | undefined }) {
  const { other, this: own } = comparison;
  const hasEarlier = other.spent.runs > 1 || own.spent.runs > 1;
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
        <tbody>
          {(expected === undefined ? FIGURES : [agreementWith(expected), ...FIGURES]).map((figure) => {
            const [from, to] = [figure.value(other), figure.value(own)];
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
      </table>
      {(other.spent.tokens_estimated || own.spent.tokens_estimated) && (
        <Text size="xs" c="dimmed">
          Tokens and cost are partly estimated, since not every call was counted by its server.
        </Text>
      )}
      {hasEarlier && (
        <Text size="xs" c="dimmed">
          Tokens, cost and time include the trials and earlier runs with the same settings that a run reused.
        </Text>
      )}
    </>
  );
}
