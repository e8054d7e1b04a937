import { Group, NativeSelect } from "@mantine/core";
import type { ComponentProps } from "react";

/** A small select, with its label beside it. */
export function Picker({ label, ...select }: { label: string } & ComponentProps<typeof NativeSelect>) {
  return (
    <Group component="label" gap={8} fz="sm" c="dimmed" wrap="nowrap">
      {label}
      <NativeSelect aria-label={label} size="xs" maw={260} {...select} />
    </Group>
  );
}
