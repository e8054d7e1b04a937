import { Anchor, Paper, Stack, Text } from "@mantine/core";
import { lazy, useCallback } from "react";
import type { Run } from "../api/types";
import { useCorrections } from "../corrections/following";
import { hasEnded } from "../execution/progress";
import { Shortfall } from "../execution/StepResult";
import { Section } from "../ui/Section";
import { ListWarning } from "../values/Downloads";
import type { TableProps } from "../values/Table";
import { Stored, TableDrawer, Value } from "../values/Value";
import { SavedFiles } from "./download/SavedFiles";
import { useStaleWarning } from "./download/useStaleWarning";
import { StepCards } from "./drawer/StepCard";

const ListTable = lazy(() => import("./table/ListTable"));

function Nothing({ children }: { children: string }) {
  return (
    <Text size="sm" c="dimmed">
      {children}
    </Text>
  );
}

function Output({ run }: { run: Run }) {
  if (!hasEnded(run.status)) return <Nothing>The output appears when the run ends.</Nothing>;
  const place = { run: run.id };
  const name = `${run.flow_name}, run ${run.number}${run.partly_done ? ", partly done" : ""}`;
  return (
    <Stored place={place}>
      {(output) =>
        output === null ? (
          <Nothing>This run gave no output.</Nothing>
        ) : Array.isArray(output) && output.length === 0 ? (
          <Nothing>The output is a list with no rows.</Nothing>
        ) : (
          <Stack gap={6}>
            <Value value={output} place={place} look="main" name={name} />
            <Anchor
              size="xs"
              mr="auto"
              underline="always"
              href={`/api/runs/${run.id}/output/`}
              download={`run-${run.number}-output${run.partly_done ? "-partly-done" : ""}.json`}
            >
              Download JSON
            </Anchor>
          </Stack>
        )
      }
    </Stored>
  );
}

/** Everything outside the loops: the output, the saved files and the top-level steps. */
export function RunOutput({ run }: { run: Run }) {
  const { id, flow, can_edit } = run;
  const drawTable = useCallback(
    (props: TableProps) => <ListTable {...props} run={{ id, flow, can_edit }} />,
    [id, flow, can_edit],
  );
  const staleSteps = useCorrections(id)?.stale_steps;
  const stale = useStaleWarning(run);
  return (
    <TableDrawer value={drawTable}>
      <ListWarning value={stale}>
        <Stack px="md" pb="xl" gap="lg">
          <Section title="Output">
            {run.partly_done && (
              <Shortfall title="This output is only partly done.">
                <Text size="sm">{run.partly_done}</Text>
              </Shortfall>
            )}
            <Paper withBorder p={10}>
              <Output run={run} />
            </Paper>
          </Section>
          <SavedFiles run={run} />
          <Section title="Steps">
            <StepCards
              run={run}
              loop={null}
              path={[]}
              steps={run.steps}
              ended={hasEnded(run.status)}
              stale={staleSteps}
            />
          </Section>
        </Stack>
      </ListWarning>
    </TableDrawer>
  );
}
