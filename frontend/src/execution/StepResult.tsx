import { Paper, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { isObject } from "../api/json";
import type { StepRecord } from "../api/types";
import type { Place } from "../api/values";
import { formatCost, formatDuration, formatPlural } from "../ui/format";
import { Value } from "../values/Value";
import { isMail, Mail } from "./Mail";
import { describeEffect } from "./RowEffect";

type Usage = Pick<StepRecord, "duration" | "tokens" | "tokens_estimated"> & { cost?: number | null };

/** "0.6 s · 412 tokens · $0.0003", leaving out what does not apply. */
export function describeUsage({ duration, tokens, cost, tokens_estimated }: Usage): string {
  return [
    duration !== null && formatDuration(duration),
    tokens && `${formatPlural(tokens, "token")}${tokens_estimated ? " (estimated)" : ""}`,
    cost && formatCost(cost),
  ]
    .filter(Boolean)
    .join(" · ");
}

export function Failure({ error }: { error: string }) {
  return (
    <Paper p={8} c="var(--app-danger)" bg="color-mix(in srgb, var(--app-danger) 7%, transparent)">
      <Value value={error} />
    </Paper>
  );
}

/** Says of a result that it is not all that it seems to be. */
export function Shortfall({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Paper p={8} c="var(--mantine-color-yellow-light-color)" bg="var(--mantine-color-yellow-light)">
      <Text size="sm" fw={600}>
        {title}
      </Text>
      {children}
    </Paper>
  );
}

/** Why the step failed, or is only partly done. One that has a fallback went on with that. */
export function StepError({ step }: { step: Pick<StepRecord, "error" | "fell_back" | "partly_done"> }) {
  if (step.partly_done) {
    return (
      <Text size="sm" c="var(--mantine-color-yellow-light-color)">
        {step.partly_done}
      </Text>
    );
  }
  if (!step.error) return null;
  if (!step.fell_back) return <Failure error={step.error} />;
  return (
    <Shortfall title="It failed, so its fallback was used.">
      <Value value={step.error} />
    </Shortfall>
  );
}

/** What there is to say of a step besides its output. */
export function SharedNote({ step }: { step: StepRecord }) {
  return (
    step.shared && (
      <Text size="xs" c="dimmed">
        It shared one call with the rows that have the same prompt.
      </Text>
    )
  );
}

export function StepNotes({ step }: { step: StepRecord }) {
  return (
    <>
      <StepError step={step} />
      <SharedNote step={step} />
      {step.rows && <Text size="sm">{describeEffect(step.rows)}</Text>}
    </>
  );
}

/** What a model wrote before its answer. */
export function Reasoning({ text }: { text: string }) {
  return (
    <details>
      <Text component="summary" size="xs" c="dimmed">
        Reasoning
      </Text>
      <Paper p={8} mt={4} bg="var(--app-sunken)">
        <Value value={text} />
      </Paper>
    </details>
  );
}

interface OutputProps {
  kind: string;
  output: unknown;
  /** Where a run has it, from which its lists are then downloaded. */
  place?: Place;
}

/** A step's output. A reply's headers are folded away, since they would push its body out of sight. */
export function StepOutput({ kind, output, place }: OutputProps) {
  if (kind === "email" && isMail(output)) return <Mail mail={output} place={place} />;
  if (kind !== "http" || !isObject(output)) return <Value value={output} place={place} look="result" />;
  const { headers, ...reply } = output;
  return (
    <>
      <Value value={reply} place={place} look="result" />
      <details>
        <Text component="summary" size="xs" c="dimmed">
          Reply headers
        </Text>
        <Value value={headers} />
      </details>
    </>
  );
}
