import { Paper, Text } from "@mantine/core";
import { Value } from "../../ui/Value";

/** What a model wrote before its answer. */
export function Reasoning({ text }: { text: string }) {
  return (
    <details>
      <Text component="summary" size="xs" c="dimmed">
        Reasoning
      </Text>
      <Paper p={8} mt={4} bg="var(--app-sunken)">
        <Value value={text} />
      </Paper>
    </details>
  );
}
