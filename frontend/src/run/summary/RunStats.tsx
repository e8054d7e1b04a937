import { Group } from "@mantine/core";
import type { LoopCounts, OutlineNode, Run } from "../../api/types";
import { formatCompact, formatCost, formatCount, formatDuration, formatRate } from "../../ui/format";
import { finishedCount, secondsTaken } from "../progress";
import { Pace } from "./Pace";
import { Stat } from "./Stat";

function doneLabel({ parent }: OutlineNode, { total, source_total }: LoopCounts): string {
  if (parent) return "done, over all outer items";
  return source_total > total ? `done, from a list of ${formatCount(source_total)}` : "done";
}

export function RunStats({ run, loop }: { run: Run; loop: OutlineNode | undefined }) {
  const counts = loop && run.loops[loop.id];
  const moving = run.status === "running" && counts && finishedCount(counts) < counts.total;
  const seconds = secondsTaken(run);
  const { max_tokens, max_cost } = run;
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
    </Group>
  );
}
