import { Group, NumberInput, Stack, Text } from "@mantine/core";
import type { Caps } from "../../api/runs";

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
  const shared = { placeholder: "None", allowNegative: false, hideControls: true, thousandSeparator: "," };
  const change = (cap: Caps) => onChange({ ...caps, ...cap, lift_caps: true });
  return (
    <Stack gap={4}>
      <Group grow align="start">
        <NumberInput
          {...shared}
          label="Cost cap"
          leftSection="$"
          defaultValue={caps.max_cost ?? ""}
          onValueChange={({ floatValue }) => change({ max_cost: floatValue })}
        />
        <NumberInput
          {...shared}
          label="Token cap"
          allowDecimal={false}
          defaultValue={caps.max_tokens ?? ""}
          onValueChange={({ floatValue }) => change({ max_tokens: floatValue })}
        />
      </Group>
      <Text size="xs" c="dimmed">
        {children}
      </Text>
    </Stack>
  );
}
