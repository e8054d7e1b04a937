import { Group, NativeSelect } from "@mantine/core";
import { useState } from "react";
import { asText } from "../../../api/json";
import type { Connection } from "../../../api/types";
import { findNode } from "../../document/model";
import { useEditorState } from "../../state/editor";
import { Setting, TextButton } from "../controls";
import type { WidgetProps } from "../widgets/widget";
import { ConnectionForm } from "./ConnectionForm";
import { NoModel } from "./NoModel";
import { useModels } from "./useModels";

export function ConnectionWidget({ field, place, value, onChange }: WidgetProps) {
  const { stored, environment, isLoaded, isLacking, error } = useModels();
  const [form, setForm] = useState<{ stored?: Connection }>();
  const ownModel = useEditorState(({ flow }) => asText(findNode(flow, place.node)?.config?.model));
  const chosen = asText(value);
  const byDefault = stored.find((connection) => connection.is_default);
  const inUse = chosen ? stored.find(({ name }) => name === chosen) : byDefault;
  const label = (name: string, model?: string) => [name, ownModel || model].filter(Boolean).join(" · ");
  const options = [
    {
      value: "",
      label: byDefault
        ? `${label(byDefault.name, byDefault.default_model)} (default)`
        : label("Default connection", environment?.default_model),
    },
    ...stored.map(({ name, default_model }) => ({ value: name, label: label(name, default_model) })),
  ];
  const isMissing = isLoaded && !chosen.includes("{{");
  const unlisted = { value: chosen, label: isMissing ? `${chosen} (not found)` : chosen };
  const lacksName = inUse && !inUse.default_model && !ownModel;
  const aside = !isLacking && (
    <Group gap="sm">
      {inUse?.can_edit && <TextButton onClick={() => setForm({ stored: inUse })}>Edit connection</TextButton>}
      <TextButton onClick={() => setForm({})}>{inUse ? "Add another" : "Add a connection"}</TextButton>
    </Group>
  );
  return (
    <Setting title={field.title} aside={aside}>
      {isLacking && <NoModel onConnect={() => setForm({})} />}
      {(!isLacking || chosen) && (
        <NativeSelect
          aria-label={field.title}
          data={options.some((option) => option.value === chosen) ? options : [...options, unlisted]}
          value={chosen}
          error={
            error?.message ??
            inUse?.fault ??
            (lacksName && "Edit the connection, and give it a default model.")
          }
          onChange={(event) => onChange(event.target.value || undefined)}
        />
      )}
      {form && <ConnectionForm {...form} onClose={() => setForm(undefined)} />}
    </Setting>
  );
}
