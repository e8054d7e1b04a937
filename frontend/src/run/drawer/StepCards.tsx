import { Badge, Group, Paper, Stack, Text } from "@mantine/core";
import { Table2, Workflow } from "lucide-react";
import type { OutlineNode, Run, StepRecord } from "../../api/types";
import { KindIcon } from "../../ui/KindIcon";
import { StatusBadge } from "../../ui/StatusBadge";
import { viewSearch } from "../view";
import { AskDetails } from "./AskDetails";
import { CallDetails } from "./CallDetails";
import { CardLink } from "./CardLink";
import { describeEffort } from "./effort";
import { Failure } from "./Failure";
import { Quoted } from "./Quoted";
import { StepOutput } from "./StepOutput";

interface CardProps {
  run: Run;
  node: OutlineNode;
  /** None until the step has ended or begun to wait. */
  step: StepRecord | undefined;
  ended: boolean;
  /** Where a loop's own table is, if it has one. */
  table: string | undefined;
}

function StepCard({ run, node, step, ended, table }: CardProps) {
  // A loop has its table and the output its own section. A large top-level value arrives as null.
  const hasValue = step && step.output !== null && node.kind !== "loop" && node.kind !== "output";
  const abandoned = ended && step?.status === "waiting";
  return (
    <Paper component="article" aria-label={node.title} withBorder p={10}>
      <Stack gap={8}>
        <Group gap={8} wrap="nowrap">
          <KindIcon kind={node.kind} />
          <Text
            fw={600}
            size="sm"
            truncate
            flex="1 0 auto"
            maw="55%"
            mr="auto"
            c={step ? undefined : "dimmed"}
          >
            {node.title}
          </Text>
          {step && step.status !== "skipped" && !step.reused && node.kind !== "ask" && (
            <Text size="xs" c="dimmed" truncate>
              {describeEffort({ duration: step.duration, tokens: step.tokens })}
            </Text>
          )}
          {step?.reused && (
            <Badge fz="xs" flex="none" title="Taken from an earlier run, at no cost">
              Reused
            </Badge>
          )}
          {(step || ended) && <StatusBadge status={abandoned ? "cancelled" : (step?.status ?? "not_run")} />}
        </Group>
        {step?.error && <Failure error={step.error} />}
        {hasValue && <StepOutput kind={node.kind} output={step.output} />}
        {step?.printed && <Quoted label="Printed" value={step.printed.trimEnd()} />}
        {step && (node.kind === "ask" ? <AskDetails run={run} step={step} /> : <CallDetails step={step} />)}
        {step?.child && (
          <CardLink to={`/runs/${step.child}`} icon={Workflow}>
            Open the child run
          </CardLink>
        )}
        {table && (
          <CardLink to={table} icon={Table2}>
            Open its items
          </CardLink>
        )}
      </Stack>
    </Paper>
  );
}

interface Props {
  run: Run;
  /** The loop whose body is shown, or `null` for the top level. */
  loop: string | null;
  path: number[];
  steps: StepRecord[];
  /** No more of these steps will run. */
  ended: boolean;
}

export function StepCards({ run, loop, path, steps, ended }: Props) {
  return run.outline
    .filter(({ parent, kind }) => parent === loop && kind !== "start")
    .map((node) => {
      const step = steps.find((record) => record.node === node.id);
      const hasTable = Object.hasOwn(run.loops, node.id) && step?.status !== "skipped";
      return (
        <StepCard
          key={node.id}
          run={run}
          node={node}
          step={step}
          ended={ended}
          table={hasTable ? viewSearch({ loop: node.id, parent: path }) : undefined}
        />
      );
    });
}
