import { Text } from "@mantine/core";

export function Stat({ label, value, of }: { label: string; value: string; of?: string }) {
  return (
    <li>
      <Text size="xl" fw={600} lh={1.3}>
        {value}
        {of && (
          <Text span size="md" c="dimmed" fw={400}>
            {" "}
            of {of}
          </Text>
        )}
      </Text>{" "}
      <Text size="xs" c="dimmed">
        {label}
      </Text>
    </li>
  );
}
