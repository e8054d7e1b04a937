import { Paper, Text } from "@mantine/core";
import { isObject } from "../api/json";
import type { StepRecord } from "../api/types";
import { formatCost, formatDuration, formatPlural } from "../ui/format";
import { Value } from "../values/Value";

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

/** A step's output. A reply's headers are folded away, since they would push its body out of sight. */
export function StepOutput({ kind, output }: { kind: string; output: unknown }) {
  if (kind !== "http" || !isObject(output)) return <Value value={output} />;
  const { headers, ...reply } = output;
  return (
    <>
      <Value value={reply} />
      <details>
        <Text component="summary" size="xs" c="dimmed">
          Reply headers
        </Text>
        <Value value={headers} />
      </details>
    </>
  );
}
