import { Group, Text } from "@mantine/core";

/** A name in a menu, beside its value for the chosen item. */
export function NameOption({ name, value }: { name: string; value?: string }) {
  return (
    <Group justify="space-between" wrap="nowrap" gap="sm" flex={1} miw={0}>
      <Text size="xs" ff="monospace" flex="none" maw="75%" truncate>
        {name}
      </Text>
      <Text size="xs" c="dimmed" truncate aria-hidden>
        {value}
      </Text>
    </Group>
  );
}
