import { Group, Text } from "@mantine/core";
import type { Run } from "../../api/types";
import { RowEffect } from "../../execution/RowEffect";
import { KindIcon } from "../../ui/KindIcon";

/** On every tab, since rows that were dropped before a loop are in none of its counts. */
export function ListEffects({ run }: { run: Run }) {
  const effects = run.outline.flatMap((node) => {
    const rows = run.steps.find((step) => step.node === node.id)?.rows;
    return rows ? [{ node, rows }] : [];
  });
  if (effects.length === 0) return null;
  return (
    <Group component="ul" aria-label="List steps" gap="4px 24px" m={0} p={0}>
      {effects.map(({ node: { id, kind, title }, rows }) => (
        <Group component="li" key={id} gap={6} wrap="nowrap">
          <KindIcon kind={kind} />
          <Text size="sm" fw={600} truncate maw={200} title={title}>
            {title}
          </Text>{" "}
          <Text size="sm">
            <RowEffect title={title} rows={rows} place={{ run: run.id, step: id }} />
          </Text>
        </Group>
      ))}
    </Group>
  );
}
