import { Paper, Text } from "@mantine/core";
import type { Iteration, OutlineNode, Run } from "../../api/types";
import { describeUsage, Failure } from "../../execution/StepResult";
import { Section } from "../../ui/Section";
import { Value } from "../../ui/Value";
import { EditItem } from "../retry/EditItem";
import { StepCards } from "./StepCard";

export function ItemDetails({ run, loop, row }: { run: Run; loop: OutlineNode; row: Iteration }) {
  const explainedByStep = row.steps.some(({ error }) => error);
  const begun = row.steps.length > 0 || (row.status !== "queued" && row.status !== "not_run");
  return (
    <>
      {row.error && !explainedByStep && <Failure error={row.error} />}
      {loop.mode !== "count" && (
        <Section title="Input">
          <Paper withBorder p={10}>
            <Value value={row.item} />
          </Paper>
          <EditItem run={run} row={row} />
        </Section>
      )}
      <Section title="Steps">
        {begun ? (
          <StepCards
            run={run}
            loop={loop.id}
            path={row.iteration}
            steps={row.steps}
            ended={["succeeded", "failed", "not_run"].includes(row.status)}
          />
        ) : (
          <Text size="sm" c="dimmed">
            {row.status === "queued"
              ? "This item is waiting for its turn."
              : "The run ended before this item had its turn."}
          </Text>
        )}
      </Section>
      {row.duration !== null && (
        <Text size="xs" c="dimmed">
          In all: {describeUsage(row)}
        </Text>
      )}
    </>
  );
}
