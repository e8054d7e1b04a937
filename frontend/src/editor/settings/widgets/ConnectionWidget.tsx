import { Group, NativeSelect } from "@mantine/core";
import { useState } from "react";
import { useServedModels } from "../../../api/connections";
import { asText } from "../../../api/json";
import type { Connection } from "../../../api/types";
import { findNode } from "../../document/model";
import { setSettings } from "../../document/settings";
import { Setting, TextButton } from "../../forms/controls";
import { ConnectionForm, NoModel, useModels } from "../../forms/models";
import type { WidgetProps } from "../../forms/widget";
import { useEditor, useEditorState } from "../../state/editor";

/** A step's two settings. Either is empty for the default. */
type Choice = { connection: string; model: string };

function choiceKey({ connection, model }: Choice): string {
  return JSON.stringify([connection, model]);
}

/** One list for the step's connection and its model. */
export function ConnectionWidget({ field, place, value }: WidgetProps) {
  const { store, kinds, canEdit } = useEditor();
  const { stored, environment, isLoaded, isLacking, error } = useModels();
  const [form, setForm] = useState<{ stored?: Connection }>();
  const ownModel = useEditorState(({ flow }) => asText(findNode(flow, place.node)?.config?.model));
  const chosen = asText(value);
  const byDefault = stored.find((connection) => connection.is_default);
  const inUse = chosen ? stored.find(({ name }) => name === chosen) : byDefault;
  const server = inUse ?? (chosen ? undefined : (environment ?? undefined));
  const served = useServedModels(canEdit && !server?.fault ? server : undefined);

  /** Only the server in use is asked for its other models. */
  function optionsOf(connection: string, name: string, usual: string | undefined, isDefault: boolean) {
    const others = connection === chosen ? [ownModel, ...served].filter((model) => model !== usual) : [];
    const first = connection === chosen && ownModel === usual ? ownModel : "";
    return [...new Set([first, ...others.filter(Boolean)])].map((model, index) => ({
      value: choiceKey({ connection, model }),
      label: [name, model || usual].filter(Boolean).join(" · ") + (isDefault && !index ? " (default)" : ""),
    }));
  }
  const isMissing = isLoaded && !chosen.includes("{{");
  const options = [
    ...(byDefault ? [] : optionsOf("", "Default connection", environment?.default_model, false)),
    ...stored.flatMap(({ name, default_model, is_default }) =>
      optionsOf(is_default && name !== chosen ? "" : name, name, default_model, is_default),
    ),
    ...(chosen && !inUse ? optionsOf(chosen, isMissing ? `${chosen} (not found)` : chosen, "", false) : []),
  ];

  function choose(key: string) {
    const [connection, model] = (JSON.parse(key) as string[]).map((setting) => setting || undefined);
    store.edit((flow) => setSettings(flow, kinds, place.node, { [field.name]: connection, model }));
  }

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
          data={options}
          value={choiceKey({ connection: chosen, model: ownModel })}
          error={
            error?.message ??
            inUse?.fault ??
            (lacksName && "Edit the connection, and give it a default model.")
          }
          onChange={(event) => choose(event.target.value)}
        />
      )}
      {form && <ConnectionForm {...form} onClose={() => setForm(undefined)} />}
    </Setting>
  );
}
