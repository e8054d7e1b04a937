import { Group, Text } from "@mantine/core";
import type { Name } from "../../../api/types";
import { describeValue } from "../expressions/describing";

/** A name in a menu, beside its value for the chosen item. */
export function NameOption({ expression, name }: { expression: string; name?: Name }) {
  return (
    <Group justify="space-between" wrap="nowrap" gap="sm" flex={1} miw={0}>
      <Text size="xs" ff="monospace" flex="none" maw="75%" truncate>
        {expression}
      </Text>
      <Text size="xs" c="dimmed" truncate aria-hidden>
        {name && describeValue(name)}
      </Text>
    </Group>
  );
}
