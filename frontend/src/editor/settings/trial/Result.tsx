import { Anchor, Group, Loader, Text } from "@mantine/core";
import { Link } from "react-router";
import type { StepPreview } from "../../../api/trials";
import { useStepInFlight } from "../../../execution/live/hooks";
import { StreamedText } from "../../../execution/live/StreamedText";
import { describeUsage, Failure, Reasoning, StepNotes, StepOutput } from "../../../execution/StepResult";
import { formatPlural } from "../../../ui/format";
import { StatusBadge } from "../../../ui/StatusBadge";
import { Value } from "../../../values/Value";
import { StaleBadge } from "../../running/StaleBadge";
import classes from "./trial.module.css";

type StepResult = NonNullable<StepPreview["result"]>;

const STALE = {
  edited: "The step was edited after this result.",
  input: "What the step reads has changed since this result.",
};

function Outcome({ kind, result: { step, error, is_cut } }: { kind: string; result: StepResult }) {
  const note = (text: string) => (
    <Text size="sm" c="dimmed">
      {text}
    </Text>
  );
  if (!step) return <Failure error={`It did not get this far. ${error}`} />;
  // A list step's notes have its counts, and the preview above has its rows.
  if ((step.error && !step.fell_back) || step.rows) return null;
  if (step.status === "skipped") return note("This item takes another way, so the step was skipped.");
  if (step.status === "waiting") return note("It is waiting for a person's answer.");
  if (kind === "loop" && Array.isArray(step.output))
    return (
      <details>
        <Text component="summary" size="sm">
          A list of {formatPlural(step.output.length, "result")}
        </Text>
        <Value value={step.output} />
      </details>
    );
  return is_cut ? (
    note("The output is too large to show here. Open the run.")
  ) : (
    <StepOutput kind={kind} output={step.output} />
  );
}

/** A result on its way, with a model's text as it comes. */
export function ComingResult({ run, item, node }: { run: string; item: number[]; node: string }) {
  const step = useStepInFlight(run, item, node);
  return (
    <section className={classes.result} aria-label="Result" aria-busy>
      {step && <StreamedText step={step} />}
      <Group gap={8}>
        <Loader size={14} />
        <Text size="xs" c="dimmed">
          {step ? "Working on this item…" : "Waiting for its turn…"}
        </Text>
      </Group>
    </section>
  );
}

export function Result({ kind, result }: { kind: string; result: StepResult }) {
  const { step, stale } = result;
  return (
    <section className={classes.result} aria-label="Result" data-stale={stale ?? undefined}>
      {stale && (
        <Group gap={6} wrap="nowrap">
          <StaleBadge reason={STALE[stale]} />
          <Text size="xs">{STALE[stale]}</Text>
        </Group>
      )}
      {step && <StepNotes step={step} />}
      <Outcome kind={kind} result={result} />
      {result.corrections
        .filter(({ confirms }) => !confirms)
        .map(({ id, author, field, value }) => (
          <Text key={id} size="xs" c="dimmed" role="note">
            {author} has corrected {field ?? "this"} to “{String(value)}”, which later steps get.
          </Text>
        ))}
      {step?.reasoning && <Reasoning text={step.reasoning} />}
      {step?.printed && (
        <details>
          <Text component="summary" size="xs" c="dimmed">
            Printed
          </Text>
          <Value value={step.printed} />
        </details>
      )}
      <Group gap={6} justify="space-between" wrap="nowrap">
        <Group gap={6} wrap="nowrap">
          {step?.status !== "succeeded" && <StatusBadge status={step?.status ?? "not_run"} />}
          <Text size="xs" c="dimmed">
            {step && (step.reused ? "Reused, at no cost" : describeUsage(step))}
          </Text>
        </Group>
        <Anchor component={Link} to={`/runs/${result.run}`} size="xs" flex="none">
          Open the {result.is_trial ? "trial" : "run"}
        </Anchor>
      </Group>
    </section>
  );
}
