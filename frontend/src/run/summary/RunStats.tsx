import { Group, Text } from "@mantine/core";
import { useEffect, useEffectEvent, useState } from "react";
import type { LoopCounts, OutlineNode, Run } from "../../api/types";
import { finishedCount, secondsTaken, tellsNewRows } from "../../execution/progress";
import { formatCompact, formatCost, formatCount, formatDuration, formatRate } from "../../ui/format";
import { filterCounts, isWorthShowing } from "./filterCounts";
import { addSample, rateOf, type Sample } from "./rate";
import { describeSavings } from "./savings";

function Stat({ label, value, of, hint }: { label: string; value: string; of?: string; hint?: string }) {
  return (
    <li title={hint}>
      <Text size="xl" fw={600} lh={1.3}>
        {value}
        {of && (
          <Text span size="md" c="dimmed" fw={400}>
            {" "}
            of {of}
          </Text>
        )}
      </Text>{" "}
      <Text size="xs" c="dimmed">
        {label}
      </Text>
    </li>
  );
}

/** Measured while it is on screen, since the time since the start also holds any pauses. */
function Pace({ counts }: { counts: LoopCounts }) {
  const finished = finishedCount(counts);
  const [samples, setSamples] = useState<Sample[]>([]);
  const sample = useEffectEvent(() =>
    setSamples(addSample(samples, { seconds: performance.now() / 1000, finished })),
  );
  useEffect(() => {
    sample();
    const timer = setInterval(() => sample(), 1000);
    return () => clearInterval(timer);
  }, []);
  const rate = rateOf(samples);
  return (
    <>
      <Stat label="rate" value={rate ? formatRate(rate) : "…"} />
      <Stat label="left" value={rate ? formatDuration(Math.ceil((counts.total - finished) / rate)) : "…"} />
    </>
  );
}

function doneLabel({ parent }: OutlineNode, { total, source_total }: LoopCounts): string {
  if (parent) return "done, over all outer items";
  return source_total > total ? `done, from a list of ${formatCount(source_total)}` : "done";
}

/** What the results took when they were made, which for the reused ones was in earlier runs. */
function MadeFor({ made: { cost, tokens, tokens_estimated } }: { made: NonNullable<Run["made"]> }) {
  const estimated = tokens_estimated ? " (estimated)" : "";
  return cost === null ? (
    <Stat label={`tokens its results took to make${estimated}`} value={formatCompact(tokens)} />
  ) : (
    <Stat label={`its results cost to make${estimated}`} value={formatCost(cost)} />
  );
}

export function RunSavings({ run }: { run: Run }) {
  const said = describeSavings(run.saved);
  return (
    said && (
      <Text size="xs" c="dimmed">
        {said}
      </Text>
    )
  );
}

export function RunStats({ run, loop }: { run: Run; loop: OutlineNode | undefined }) {
  const counts = loop && run.loops[loop.id];
  const unchanged = loop && run.unchanged_rows[loop.id];
  const kinds = counts && filterCounts(counts, run.reused_rows[loop.id] ?? 0, unchanged ?? 0);
  const since = run.triggered_by ? `of this ${run.triggered_by} that finished` : "that finished";
  const moving = run.status === "running" && counts && finishedCount(counts) < counts.total;
  const seconds = secondsTaken(run);
  const { max_tokens, max_cost, made } = run;
  const estimated = run.tokens_estimated ? " (estimated)" : "";
  return (
    <Group component="ul" aria-label="Summary" gap="8px 40px" m={0} p={0} style={{ listStyle: "none" }}>
      {counts && (
        <Stat
          label={doneLabel(loop, counts)}
          value={formatCount(counts.succeeded)}
          of={formatCount(counts.total)}
        />
      )}
      {kinds && tellsNewRows(run, loop.id) && (
        <>
          <Stat
            label="new"
            value={formatCount(kinds.new)}
            hint={`Not in the last run ${since}, or changed since`}
          />
          <Stat
            label="unchanged"
            value={formatCount(kinds.unchanged)}
            hint={`With the same cells and results as in the last run ${since}`}
          />
        </>
      )}
      {kinds && isWorthShowing("reused", kinds) && (
        <Stat
          label="reused, at no cost"
          value={formatCount(kinds.reused)}
          hint="New or not, their results had been paid for before"
        />
      )}
      {moving && <Pace key={loop.id} counts={counts} />}
      {counts && seconds !== null && seconds >= 1 && finishedCount(counts) > 1 && (
        <Stat label="on average" value={formatRate(finishedCount(counts) / seconds)} />
      )}
      {seconds !== null && <Stat label="taken" value={formatDuration(seconds)} />}
      <Stat
        label={`tokens${estimated}${max_tokens === null ? "" : ", of the cap"}`}
        value={formatCompact(run.usage.total_tokens)}
        of={max_tokens === null ? undefined : formatCompact(max_tokens)}
      />
      <Stat
        label={
          run.cost === null
            ? "cost: the model has no known price"
            : `spent${estimated}${max_cost === null ? "" : ", of the cap"}`
        }
        value={formatCost(run.cost)}
        of={max_cost === null ? undefined : formatCost(max_cost)}
      />
      {made && made.tokens > 0 && <MadeFor made={made} />}
    </Group>
  );
}
