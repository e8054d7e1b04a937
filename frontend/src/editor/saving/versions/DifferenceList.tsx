import { Badge, Group, Stack, Text } from "@mantine/core";
import { writeJson } from "../../../api/json";
import { KindIcon } from "../../../ui/KindIcon";
import { fieldsOf } from "../../document/fields";
import { titleOf } from "../../document/model";
import { useEditor } from "../../state/editor";
import type { Differences, Setting, StepChange } from "./differences";
import classes from "./versions.module.css";

const CHANGES = {
  added: { label: "Added", color: "green" },
  removed: { label: "Removed", color: "red" },
  changed: { label: "Changed", color: "gray" },
};
const OWN_KEYS: Record<string, string> = { title: "Title", parent: "Inside", kind: "Kind" };
const LONGEST_SHOWN = 4000;

function shown(value: unknown): string {
  const text = typeof value === "string" ? value || "(empty)" : writeJson(value, 2);
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
}

function Sides({ label, before, after }: { label: string; before: unknown; after: unknown }) {
  return (
    <div>
      <Text size="xs" c="dimmed" mb={2}>
        {label}
      </Text>
      {before !== undefined && <del className={classes.side}>{shown(before)}</del>}
      {after !== undefined && <ins className={classes.side}>{shown(after)}</ins>}
    </div>
  );
}

function Step({ node, change, settings }: StepChange) {
  const { kinds, catalogue } = useEditor();
  const fields = [kinds.get(node.kind)?.settings, catalogue.policies].flatMap(fieldsOf);
  const labelOf = ({ name }: Setting) =>
    fields.find((field) => field.name === name)?.title ?? OWN_KEYS[name] ?? name;
  return (
    <Stack gap={6}>
      <Group gap="xs" wrap="nowrap">
        <KindIcon kind={node.kind} size={22} />
        <Text fw={600} truncate>
          {titleOf(node)}
        </Text>
        <Badge color={CHANGES[change].color} flex="none">
          {CHANGES[change].label}
        </Badge>
      </Group>
      {settings.map((setting) => (
        <Sides key={setting.name} label={labelOf(setting)} before={setting.before} after={setting.after} />
      ))}
    </Stack>
  );
}

export function DifferenceList({ name, steps, wires }: Differences) {
  const [before, after] = [wires.removed, wires.added].map((each) => each.join("\n") || undefined);
  return (
    <Stack>
      {name && <Sides label="Name of the flow" before={name.before} after={name.after} />}
      {steps.map((step) => (
        <Step key={step.node.id} {...step} />
      ))}
      {(before || after) && <Sides label="Wires" before={before} after={after} />}
    </Stack>
  );
}
