import { Group, Paper, Table, Text } from "@mantine/core";
import type { DryRun } from "../../api/types";
import { formatCount, formatPlural } from "../../ui/format";
import { KindIcon } from "../../ui/KindIcon";
import { Amount } from "./Amount";
import { callsModels } from "./estimates";
import { describeCertainty } from "./figures";

type Step = DryRun["steps"][number];

const NO_RANGES = { cost_range: null, tokens_range: null, seconds_range: null };

function describeCalls({ calls, possible }: Step): string {
  if (possible === null) return calls ? `${formatCount(calls)} or more` : "not yet known";
  if (possible === 0) return formatCount(calls);
  return `${calls ? `${formatCount(calls)} to` : "up to"} ${formatCount(calls + possible)}`;
}

function Calls({ preview: { steps, reused } }: { preview: DryRun }) {
  if (steps.length === 0) return "This flow makes no calls.";
  const calls = steps.reduce((sum, step) => sum + step.calls, 0);
  const most = steps.reduce((sum, step) => sum + (step.possible ?? Infinity), calls);
  const shared = steps.reduce((sum, step) => sum + step.shared, 0);
  return (
    <>
      {reused > 0 && (
        <>
          <b>{formatPlural(reused, "result")}</b> will be reused, at no cost.{" "}
        </>
      )}
      {shared > 0 && `${formatPlural(shared, "row")} will share the answer to an identical prompt. `}
      {most === calls || calls > 0 ? (
        <>
          <b>{formatPlural(calls, "call")}</b> will be made
          {most > calls && ", and then those that depend on the answers"}.
        </>
      ) : most < Infinity ? (
        <>
          Up to <b>{formatPlural(most, "call")}</b> will be made.
        </>
      ) : (
        "The number of calls is not known yet."
      )}
    </>
  );
}

function Estimate({ preview }: { preview: DryRun }) {
  const { estimate } = preview;
  if (!estimate) {
    const isBatched = preview.steps.some(
      ({ tier, calls, possible }) => tier === "batch" && (calls || possible !== 0),
    );
    const wait = isBatched ? " A provider's batch is answered within 24 hours." : "";
    return callsModels(preview) && ` There is no earlier call to estimate the cost by.${wait}`;
  }
  // The range is of the calls that were counted.
  const certainty = describeCertainty(estimate.is_least ? { ...estimate, ...NO_RANGES } : estimate);
  return (
    <>
      {" "}
      Going by earlier calls, that is {estimate.is_least ? "at least" : "about"} <Amount figures={estimate} />
      .{certainty && ` ${certainty}`}
      {estimate.cost === null && " The model's price is not known."}
    </>
  );
}

/** What a run would reuse and call, and what that would cost. A brief one leaves out the table of steps. */
export function RunPreview({ preview, isBrief }: { preview: DryRun; isBrief?: boolean }) {
  const { steps, reused, edited } = preview;
  return (
    <Paper withBorder bg="var(--app-sunken)" flex="none" style={{ overflow: "hidden" }}>
      <Text size="sm" p="sm" role="status">
        <Calls preview={preview} />
        <Estimate preview={preview} />
        {edited > 0 && ` It takes the ${formatPlural(edited, "item")} edited by hand.`}
      </Text>
      {steps.length > 0 && !isBrief && (
        <Table
          aria-label="What each step will do"
          fz="sm"
          horizontalSpacing="sm"
          bg="var(--mantine-color-body)"
          borderColor="var(--app-border)"
        >
          <Table.Thead c="dimmed" fz="xs">
            <Table.Tr>
              <Table.Th fw={500}>Step</Table.Th>
              {reused > 0 && (
                <Table.Th fw={500} ta="right">
                  Reused
                </Table.Th>
              )}
              <Table.Th fw={500} ta="right">
                To call
              </Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {steps.map((step) => (
              <Table.Tr key={step.node}>
                <Table.Td>
                  <Group gap="xs" wrap="nowrap">
                    <KindIcon kind={step.kind} size={22} />
                    {step.title}
                  </Group>
                </Table.Td>
                {reused > 0 && <Table.Td ta="right">{formatCount(step.reused)}</Table.Td>}
                <Table.Td ta="right" fw={600}>
                  {describeCalls(step)}
                  {step.rows_per_call > 1 && Boolean(step.calls || step.possible) && (
                    <Text span inherit c="dimmed" fw={400}>
                      , of up to {formatCount(step.rows_per_call)} rows
                    </Text>
                  )}
                </Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      )}
    </Paper>
  );
}
