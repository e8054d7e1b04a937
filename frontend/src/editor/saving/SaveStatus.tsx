import { Group, Text } from "@mantine/core";
import { Check, CloudAlert, Ellipsis, Eye } from "lucide-react";
import { useEditor, useSaveState } from "../state/editor";

const NOT_SAVED = { label: "Not saved", Icon: CloudAlert, color: "var(--app-danger)" };
const LOOKS = {
  saved: { label: "Saved", Icon: Check, color: "dimmed" },
  saving: { label: "Saving", Icon: Ellipsis, color: "dimmed" },
  failed: NOT_SAVED,
  conflict: NOT_SAVED,
  viewing: { label: "View only", Icon: Eye, color: "dimmed" },
};

export function SaveStatus() {
  const status = useSaveState((state) => state.status);
  const { label, Icon, color } = LOOKS[useEditor().canEdit ? status : "viewing"];
  return (
    <Group role="status" aria-label="Save state" gap={4} wrap="nowrap" flex="none" c={color}>
      <Icon size={14} />
      <Text size="sm">{label}</Text>
    </Group>
  );
}
