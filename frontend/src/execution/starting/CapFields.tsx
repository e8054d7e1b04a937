import { Group, Stack, Text } from "@mantine/core";
import type { Caps } from "../../api/runs";
import { NumberField } from "../../ui/NumberField";

interface Props {
  caps: Caps;
  onChange: (caps: Caps) => void;
  /** Says what the caps apply to. */
  children?: string;
}

/** They begin as the caps that would be kept, so one that is emptied is lifted. */
export function CapFields({
  caps,
  onChange,
  children = "The run pauses at a cap, and can be resumed.",
}: Props) {
  const change = (cap: Caps) => onChange({ ...caps, ...cap, lift_caps: true });
  return (
    <Stack gap={4}>
      <Group grow align="start">
        <NumberField
          label="Cost cap"
          placeholder="None"
          leftSection="$"
          defaultValue={caps.max_cost}
          onChange={(max_cost) => change({ max_cost })}
        />
        <NumberField
          label="Token cap"
          placeholder="None"
          isWhole
          defaultValue={caps.max_tokens}
          onChange={(max_tokens) => change({ max_tokens })}
        />
      </Group>
      <Text size="xs" c="dimmed">
        {children}
      </Text>
    </Stack>
  );
}
