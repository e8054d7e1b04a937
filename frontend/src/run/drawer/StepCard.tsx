import { ActionIcon, Badge, Group, Paper, Stack, Text, Tooltip } from "@mantine/core";
import { Pencil, Table2, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { valueText } from "../../api/json";
import type { OutlineNode, Run, StepRecord } from "../../api/types";
import { useStepInFlight } from "../../execution/live/hooks";
import type { StepInFlight } from "../../execution/live/messages";
import { StreamedText } from "../../execution/live/StreamedText";
import { RowEffect } from "../../execution/RowEffect";
import { describeUsage, SharedNote, StepError, StepOutput } from "../../execution/StepResult";
import { viewSearch } from "../../execution/view";
import { isAtProvider, shownStatus } from "../../execution/waits";
import { KindIcon } from "../../ui/KindIcon";
import { type Status, StatusBadge } from "../../ui/StatusBadge";
import classes from "./StepCard.module.css";
import { AskDetails, CallDetails, CardLink, GivenRows, LargeOutput, Quoted } from "./StepDetails";

interface StepCardProps {
  run: Run;
  node: OutlineNode;
  /** None until the step has ended or begun to wait. */
  step: StepRecord | undefined;
  /** What is known of it meanwhile. */
  live?: StepInFlight;
  ended: boolean;
  /** Where a loop's own table is, if it has one. */
  table: string | undefined;
  /** It ran before a correction of something that it reads. */
  isStale?: boolean;
  /** Follows the step's result. */
  afterResult?: ReactNode;
}

/** A step that only picks a way is summed up by the way that it took. */
function isChoice({ kind }: OutlineNode, step: StepRecord | undefined): boolean {
  return (kind === "branch" || kind === "switch") && step?.status === "succeeded";
}

/** Whether items failed or used a fallback in that loop, or in one inside it. */
function hadTrouble(run: Run, id: string): boolean {
  if (run.loops[id]?.failed || run.nodes[id]?.fell_back) return true;
  return run.outline.some((node) => node.parent === id && hadTrouble(run, node.id));
}

function statusShown(run: Run, node: OutlineNode, step: StepRecord, ended: boolean): Status {
  const { status } = step;
  if (status === "waiting") return ended ? "cancelled" : shownStatus(status, isAtProvider(run, node.id));
  // The counts of an inner loop are those of all its passes, and say nothing of this one.
  if (status !== "succeeded" || node.parent || !hadTrouble(run, node.id))
    return step.partly_done ? "partial" : status;
  const counts = run.loops[node.id];
  return counts && counts.failed === counts.total ? "all_failed" : "partial";
}

function Outcome({ run, node, step, live, ended, isStale }: Omit<StepCardProps, "table">) {
  if (live) return <StatusBadge status={shownStatus(live.status, isAtProvider(run, node.id))} />;
  if (!step) return ended && <StatusBadge status="not_run" />;
  if (isChoice(node, step)) {
    return (
      <Badge color="gray" fz="xs" maw="40%" title="The way that it took">
        {valueText(step.output)}
      </Badge>
    );
  }
  const effort = step.status !== "skipped" && !step.reused && node.kind !== "ask" && describeUsage(step);
  return (
    <>
      {effort && (
        <Text size="xs" c="dimmed" truncate title={effort}>
          {describeUsage({ ...step, cost: null })}
        </Text>
      )}
      {step.reused && (
        <Badge fz="xs" flex="none" title="Taken from an earlier run, at no cost">
          Reused
        </Badge>
      )}
      {step.fell_back ? (
        <Badge color="yellow" fz="xs" flex="none">
          Fallback
        </Badge>
      ) : (
        <StatusBadge
          status={isStale && step.status === "succeeded" ? "stale" : statusShown(run, node, step, ended)}
        />
      )}
    </>
  );
}

function Result({ run, node, step }: { run: Run; node: OutlineNode; step: StepRecord }) {
  // A loop has its table, and the output its own section.
  if ((node.kind === "loop" && !step.fell_back) || node.kind === "output" || isChoice(node, step))
    return null;
  const place = { run: run.id, step: node.id, iteration: step.iteration };
  if (step.rows)
    return (
      <>
        <Text size="sm">
          <RowEffect title={node.title} rows={step.rows} place={place} />
        </Text>
        {step.rows.given > 0 &&
          (node.parent ? (
            <StepOutput kind={node.kind} output={step.output} place={place} />
          ) : (
            <GivenRows place={place} />
          ))}
      </>
    );
  if (step.output_url) return <LargeOutput place={place} kind={node.kind} url={step.output_url} />;
  return (
    (step.output !== null || step.fell_back) && (
      <StepOutput kind={node.kind} output={step.output} place={place} />
    )
  );
}

/** A step that has no record yet is followed, so that a model's text streams in. */
export function StepCard({ path, ...props }: StepCardProps & { path: number[] }) {
  return props.step || props.ended ? <Card {...props} /> : <FollowedCard {...props} path={path} />;
}

function FollowedCard({ path, ...props }: StepCardProps & { path: number[] }) {
  return <Card {...props} live={useStepInFlight(props.run.id, path, props.node.id)} />;
}

function Card({ run, node, step, live, ended, table, isStale, afterResult }: StepCardProps) {
  const editor = run.can_edit && `/flows/${run.flow}?${new URLSearchParams({ step: node.id })}`;
  const hasFailed = step?.status === "failed" || step?.fell_back;
  return (
    <Paper component="article" aria-label={node.title} className={classes.card} withBorder p={10}>
      <Stack gap={8}>
        <Group gap={8} wrap="nowrap">
          <KindIcon kind={node.kind} />
          <Group gap={2} wrap="nowrap" flex="1 0 auto" maw="55%" mr="auto">
            <Text fw={600} size="sm" truncate title={node.title} c={step || live ? undefined : "dimmed"}>
              {node.title}
            </Text>
            {editor && !hasFailed && (
              <Tooltip label="Edit this step">
                <ActionIcon
                  component={Link}
                  to={editor}
                  className={classes.edit}
                  variant="subtle"
                  color="gray"
                  size={24}
                  aria-label="Edit this step"
                >
                  <Pencil size={13} />
                </ActionIcon>
              </Tooltip>
            )}
          </Group>
          <Outcome run={run} node={node} step={step} live={live} ended={ended} isStale={isStale} />
        </Group>
        {live && <StreamedText step={live} />}
        {step && <StepError step={step} />}
        {step && <Result run={run} node={node} step={step} />}
        {afterResult}
        {step && <SharedNote step={step} />}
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
        {editor && hasFailed && (
          <CardLink to={editor} icon={Pencil}>
            Edit this step
          </CardLink>
        )}
      </Stack>
    </Paper>
  );
}

interface StepCardsProps {
  run: Run;
  /** The loop whose body is shown, or `null` for the top level. */
  loop: string | null;
  path: number[];
  steps: StepRecord[];
  /** No more of these steps will run. */
  ended: boolean;
  /** The ids of the steps that are. */
  stale?: string[];
  afterResult?: (node: OutlineNode) => ReactNode;
}

export function StepCards({ run, loop, path, steps, ended, stale, afterResult }: StepCardsProps) {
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
          path={path}
          step={step}
          ended={ended}
          isStale={stale?.includes(node.id)}
          afterResult={afterResult?.(node)}
          table={hasTable ? viewSearch({ loop: node.id, parent: path }) : undefined}
        />
      );
    });
}
