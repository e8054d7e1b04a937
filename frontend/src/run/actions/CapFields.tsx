import { Group, NumberInput } from "@mantine/core";
import type { Caps } from "../../api/runs";

export function CapFields({
  caps,
  onChange,
  placeholder,
}: {
  caps: Caps;
  onChange: (caps: Caps) => void;
  placeholder: string;
}) {
  const shared = { placeholder, allowNegative: false, hideControls: true, thousandSeparator: "," };
  return (
    <Group grow align="start">
      <NumberInput
        {...shared}
        label="Token cap"
        allowDecimal={false}
        defaultValue={caps.max_tokens ?? ""}
        onValueChange={({ floatValue }) => onChange({ ...caps, max_tokens: floatValue })}
      />
      <NumberInput
        {...shared}
        label="Cost cap"
        leftSection="$"
        defaultValue={caps.max_cost ?? ""}
        onValueChange={({ floatValue }) => onChange({ ...caps, max_cost: floatValue })}
      />
    </Group>
  );
}
