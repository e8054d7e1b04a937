import { SegmentedControl, Text } from "@mantine/core";
import { useState } from "react";
import type { StepPreview } from "../../../api/trials";
import { describeSetAside } from "../../../execution/RowEffect";
import { Failure } from "../../../execution/StepResult";
import { formatCount, formatPlural } from "../../../ui/format";
import classes from "./trial.module.css";

type Effect = NonNullable<StepPreview["effect"]>;
type Counts = NonNullable<Effect["counts"]>;

const NOUNS: Record<string, string> = { group: "group", split: "chunk" };

function Rows({ label, rows: { columns, numbers, cells } }: { label: string; rows: Counts["first"] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section className={`${classes.rows} mantine-focus-auto`} aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>#</th>
            {columns.map((column) => (
              <th key={column}>{column || "value"}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {cells.map((row, index) => (
            <tr key={numbers[index]}>
              <td>{formatCount(numbers[index] ?? 0)}</td>
              {row.map((cell, place) => (
                <td key={columns[place]} title={cell}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Counted({ kind, counts, isOfTrial }: { kind: string; counts: Counts; isOfTrial: boolean }) {
  const [wantsAside, setWantsAside] = useState(false);
  const { total, read, given, set_aside } = counts;
  const noun = NOUNS[kind];
  const isPart = total !== read;
  const aside = set_aside > 0 && describeSetAside(counts);
  const showsAside = aside && (wantsAside || !given);
  return (
    <>
      <Text size="sm" fw={600}>
        {isPart ? "The first " : isOfTrial && "The trial's "}
        {noun ? formatPlural(read, "row") : formatCount(read)} → {formatPlural(given, noun ?? "row")}
      </Text>
      {isPart && (
        <Text size="xs" c="dimmed">
          The preview looks only at these{total !== null && `, of ${formatPlural(total, "row")}`}. Try the
          step for the whole list.
        </Text>
      )}
      {aside && (
        <SegmentedControl
          size="xs"
          aria-label="Rows to show"
          data={[
            { value: "first", label: `First ${noun ?? "row"}s`, disabled: !given },
            { value: "aside", label: aside },
          ]}
          value={showsAside ? "aside" : "first"}
          onChange={(value) => setWantsAside(value === "aside")}
        />
      )}
      {showsAside ? (
        <Rows label="Rows set aside" rows={counts.listed} />
      ) : (
        given > 0 && <Rows label="First rows" rows={counts.first} />
      )}
    </>
  );
}

/** What a list step does to its list, before any run. */
export function ListEffect({
  kind,
  effect,
  isOfTrial,
}: {
  kind: string;
  effect: Effect;
  isOfTrial: boolean;
}) {
  const { counts, error, unknown } = effect;
  return (
    <section className={classes.effect} aria-label="Preview">
      {counts && <Counted kind={kind} counts={counts} isOfTrial={isOfTrial} />}
      {error && <Failure error={error} />}
      {unknown && (
        <Text size="sm" c="dimmed">
          No preview: what it reads is {unknown}.
        </Text>
      )}
    </section>
  );
}
