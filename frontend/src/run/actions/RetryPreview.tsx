import { Group, Paper, Stack, Text } from "@mantine/core";
import type { DryRun, OutlineNode } from "../../api/types";
import { formatPlural } from "../../ui/format";

export function RetryPreview({ preview, outline }: { preview: DryRun; outline: OutlineNode[] }) {
  const calls = Object.entries(preview.calls).filter(([, count]) => count > 0);
  const total = calls.reduce((sum, [, count]) => sum + count, 0);
  return (
    <Paper withBorder p="sm" bg="var(--app-sunken)" role="status">
      <Stack gap={4}>
        <Text size="sm">
          <b>{formatPlural(preview.reused, "result")}</b> will be reused, at no cost.
        </Text>
        <Text size="sm">
          <b>{formatPlural(total, "call")}</b> will be made.
        </Text>
        {calls.map(([node, count]) => (
          <Group key={node} justify="space-between" pl="md" fz="sm" c="dimmed">
            <span>{outline.find(({ id }) => id === node)?.title ?? node}</span>
            <span>{formatPlural(count, "call")}</span>
          </Group>
        ))}
      </Stack>
    </Paper>
  );
}
