import { SegmentedControl, Text } from "@mantine/core";
import { Check, GraduationCap, X } from "lucide-react";
import { Link } from "react-router";
import type { Comparison, Group } from "../../api/reports";
import { formatPath, viewSearch } from "../../execution/view";
import { formatCount } from "../../ui/format";
import { Pager } from "../../ui/Pager";
import { StatusBadge } from "../../ui/StatusBadge";
import { Cell } from "../insight/Bars";
import { useView } from "../useView";
import classes from "./compare.module.css";

export const PAGE_SIZE = 50;
export const GROUPS: Group[] = ["changed", "better", "worse", "added", "removed", "all"];

type Result = Comparison["results"][number]["this"];

function Answer({ side, result }: { side: Comparison["this"]; result: Result }) {
  if (!result) return <i>not in this run</i>;
  const { iteration, status, text, right, example } = result;
  const drawer = viewSearch({ loop: side.loop, parent: iteration.slice(0, -1), item: iteration });
  return (
    <Link to={`/runs/${side.run.id}${drawer}`} className={classes.answer} title={text}>
      {status !== "succeeded" && <StatusBadge status={status} />}
      {right === true && <Check size={14} role="img" aria-label="Right:" data-right />}
      {right === false && <X size={14} role="img" aria-label="Wrong:" />}
      {example && (
        <GraduationCap size={14} role="img" aria-label="An example, and not scored:" data-example />
      )}
      {(status === "succeeded" || text) && <Cell text={text} />}
    </Link>
  );
}

interface Props {
  comparison: Comparison;
  show: Group;
  expected: string | undefined;
}

export function ComparedItems({ comparison, show, expected }: Props) {
  const [view, setView] = useView();
  const { other, this: own, groups, results } = comparison;
  const labels: Record<Group, string> = {
    changed: "Changed",
    better: "Now right",
    worse: "No longer right",
    added: `Only in run ${own.run.number}:`,
    removed: `Only in run ${other.run.number}:`,
    all: "All",
  };
  const offered = GROUPS.filter((group) => groups[group] || group === show || group === "changed");
  const sides = [other, own];
  return (
    <>
      <SegmentedControl
        aria-label="Items to show"
        withItemsBorders={false}
        w="fit-content"
        data={offered.map((value) => ({
          value,
          label: `${labels[value]} ${formatCount(groups[value] ?? 0)}`,
        }))}
        value={show}
        onChange={(value) => setView({ ...view, show: value, page: undefined })}
      />
      {results.length === 0 ? (
        <Text size="sm" c="dimmed" ta="center" py="xl">
          {show === "changed"
            ? "No item that both runs finished has another answer."
            : "There are no such items."}
        </Text>
      ) : (
        <table className={classes.items} aria-label="Compared items">
          <thead>
            <tr>
              <th>#</th>
              <th>Item</th>
              {expected !== undefined && <th>{expected}</th>}
              {sides.map(({ run, column }) => (
                <th key={run.id}>
                  Run {run.number} · {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {results.map((row) => (
              <tr key={`${row.this?.iteration} ${row.other?.iteration}`}>
                <td>{row.this && formatPath(row.this.iteration)}</td>
                <td title={row.item}>{row.item}</td>
                {expected !== undefined && <td title={row.expected}>{row.expected}</td>}
                <td>
                  <Answer side={other} result={row.other} />
                </td>
                <td>
                  <Answer side={own} result={row.this} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Pager
        count={groups[show] ?? 0}
        size={PAGE_SIZE}
        offset={offsetOf(view.page)}
        onChange={(offset) => setView({ ...view, page: String(offset / PAGE_SIZE + 1) })}
      />
    </>
  );
}

export function offsetOf(page: string | undefined): number {
  return /^[1-9]\d{0,5}$/.test(page ?? "") ? (Number(page) - 1) * PAGE_SIZE : 0;
}
