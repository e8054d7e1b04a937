import { Paper, Stack, Text } from "@mantine/core";
import type { Iteration, OutlineNode, Run } from "../../api/types";
import { Beside } from "../../documents/Beside";
import type { FileValue } from "../../documents/file";
import { describeUsage, Failure } from "../../execution/StepResult";
import { Section } from "../../ui/Section";
import { Value } from "../../values/Value";
import { EditItem } from "../retry/EditItem";
import { StepCards } from "./StepCard";
import { StepCorrections, UnappliedCorrections } from "./StepCorrections";

interface Props {
  run: Run;
  loop: OutlineNode;
  row: Iteration;
  files: FileValue[];
}

export function ItemDetails({ run, loop, row, files }: Props) {
  // What an earlier loop left undone follows the error of a step's fallback.
  const explainedByStep = row.steps.some(
    ({ error, partly_done }) =>
      partly_done === row.error || (error && (!row.is_partial || row.error?.endsWith(error))),
  );
  const begun = row.steps.length > 0 || (row.status !== "queued" && row.status !== "not_run");
  const input = loop.mode !== "count" && (
    <Section title="Input">
      <Paper withBorder p={10}>
        <Value
          value={row.item}
          place={{ run: run.id, step: loop.id, part: "item", iteration: row.iteration }}
        />
      </Paper>
      <EditItem run={run} row={row} />
    </Section>
  );
  return (
    <Beside files={files}>
      <Stack>
        {row.error && !explainedByStep && <Failure error={row.error} />}
        <UnappliedCorrections run={run} item={row} />
        {files.length === 0 && input}
        <Section title="Steps">
          {begun ? (
            <StepCards
              run={run}
              loop={loop.id}
              path={row.iteration}
              steps={row.steps}
              ended={["succeeded", "failed", "not_run"].includes(row.status)}
              stale={row.stale}
              afterResult={(node) => <StepCorrections run={run} item={row} node={node} />}
            />
          ) : (
            <Text size="sm" c="dimmed">
              {row.status === "queued"
                ? "This item is waiting for its turn."
                : "The run ended before this item had its turn."}
            </Text>
          )}
        </Section>
        {/* Beside a document, its own text would only push the results out of sight. */}
        {files.length > 0 && input}
        {row.duration !== null && (
          <Text size="xs" c="dimmed">
            In all: {describeUsage(row)}
          </Text>
        )}
      </Stack>
    </Beside>
  );
}
