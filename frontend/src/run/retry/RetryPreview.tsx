import { Group, Paper, Table, Text } from "@mantine/core";
import type { DryRun } from "../../api/types";
import { formatCount, formatPlural } from "../../ui/format";
import { KindIcon } from "../../ui/KindIcon";

type Step = DryRun["steps"][number];

function describeCalls({ calls, possible }: Step): string {
  if (possible === null) return calls ? `${formatCount(calls)} or more` : "not yet known";
  if (possible === 0) return formatCount(calls);
  return `${calls ? `${formatCount(calls)} to` : "up to"} ${formatCount(calls + possible)}`;
}

export function RetryPreview({ preview: { steps, reused, edited } }: { preview: DryRun }) {
  const calls = steps.reduce((sum, step) => sum + step.calls, 0);
  const isOpenEnded = steps.some(({ possible }) => possible !== 0);
  return (
    <Paper withBorder bg="var(--app-sunken)" style={{ overflow: "hidden" }}>
      <Text size="sm" p="sm" role="status">
        {steps.length === 0 ? (
          "This flow makes no calls, so it simply runs again."
        ) : (
          <>
            <b>{formatPlural(reused, "result")}</b> will be reused, at no cost.{" "}
            <b>{formatPlural(calls, "call")}</b> will be made
            {isOpenEnded && ", and then those that depend on the answers"}.
          </>
        )}
        {edited > 0 && ` It takes the ${formatPlural(edited, "item")} edited by hand.`}
      </Text>
      {steps.length > 0 && (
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
              <Table.Th fw={500} ta="right">
                Reused
              </Table.Th>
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
                <Table.Td ta="right">{formatCount(step.reused)}</Table.Td>
                <Table.Td ta="right" fw={600}>
                  {describeCalls(step)}
                </Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      )}
    </Paper>
  );
}
