import { Badge, Group, Stack, Text } from "@mantine/core";
import type { VersionDifferences } from "../../../api/flows";
import { writeJson } from "../../../api/json";
import { KindIcon } from "../../../ui/KindIcon";
import classes from "./versions.module.css";

const CHANGES = {
  added: { label: "Added", color: "green" },
  removed: { label: "Removed", color: "red" },
  changed: { label: "Changed", color: "gray" },
};
const LONGEST_SHOWN = 4000;

function shown(value: unknown): string {
  const text = typeof value === "string" ? value || "(empty)" : writeJson(value, 2);
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
}

function Sides({ title, before, after }: { title: string; before?: unknown; after?: unknown }) {
  return (
    <div>
      <Text size="xs" c="dimmed" mb={2}>
        {title}
      </Text>
      {before !== undefined && <del className={classes.side}>{shown(before)}</del>}
      {after !== undefined && <ins className={classes.side}>{shown(after)}</ins>}
    </div>
  );
}

function Step({ kind, title, change, settings }: VersionDifferences["steps"][number]) {
  return (
    <Stack gap={6}>
      <Group gap="xs" wrap="nowrap">
        <KindIcon kind={kind} size={22} />
        <Text fw={600} truncate>
          {title}
        </Text>
        <Badge color={CHANGES[change].color} flex="none">
          {CHANGES[change].label}
        </Badge>
      </Group>
      {settings.map((setting) => (
        <Sides key={setting.title} {...setting} />
      ))}
    </Stack>
  );
}

export function DifferenceList({ name, steps, wires_added, wires_removed }: VersionDifferences) {
  const [before, after] = [wires_removed, wires_added].map((each) => each.join("\n") || undefined);
  return (
    <Stack>
      {name && <Sides {...name} />}
      {steps.map((step) => (
        <Step key={step.node} {...step} />
      ))}
      {(before || after) && <Sides title="Wires" before={before} after={after} />}
    </Stack>
  );
}
