import { Group } from "@mantine/core";
import type { Run } from "../../api/types";
import { formatCompact, formatCost, formatCount, formatDuration } from "../../ui/format";
import { finishedCount, secondsTaken } from "../progress";
import { Pace } from "./Pace";
import { Stat } from "./Stat";

export function RunStats({ run, loop }: { run: Run; loop: string | undefined }) {
  const counts = loop === undefined ? undefined : run.loops[loop];
  const moving = run.status === "running" && counts && finishedCount(counts) < counts.total;
  const seconds = secondsTaken(run);
  const { max_tokens, max_cost } = run;
  return (
    <Group component="ul" aria-label="Summary" gap="8px 40px" m={0} p={0} style={{ listStyle: "none" }}>
      {counts && (
        <Stat
          label={
            counts.source_total > counts.total
              ? `done, from a list of ${formatCount(counts.source_total)}`
              : "done"
          }
          value={formatCount(counts.succeeded)}
          of={formatCount(counts.total)}
        />
      )}
      {moving && <Pace key={loop} counts={counts} />}
      {seconds !== null && <Stat label="taken" value={formatDuration(seconds)} />}
      <Stat
        label={max_tokens === null ? "tokens" : "tokens, of the cap"}
        value={formatCompact(run.usage.total_tokens)}
        of={max_tokens === null ? undefined : formatCompact(max_tokens)}
      />
      <Stat
        label={
          run.cost === null
            ? "cost: the model has no known price"
            : max_cost === null
              ? "spent"
              : "spent, of the cap"
        }
        value={formatCost(run.cost)}
        of={max_cost === null ? undefined : formatCost(max_cost)}
      />
    </Group>
  );
}
