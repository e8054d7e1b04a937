import { Paper, Stack, Text } from "@mantine/core";
import { Value } from "../../ui/Value";

export function Quoted({ label, value }: { label: string; value: unknown }) {
  return (
    <Stack gap={4}>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <Paper p={8} bg="var(--app-sunken)">
        <Value value={value} />
      </Paper>
    </Stack>
  );
}
