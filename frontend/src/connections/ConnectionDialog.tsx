import { Autocomplete, Button, Group, TextInput } from "@mantine/core";
import { useState } from "react";
import { errorAt } from "../api/client";
import {
  type ConnectionSettings,
  createConnection,
  type Preset,
  testConnection,
  updateConnection,
} from "../api/connections";
import type { Connection } from "../api/types";
import { useAction } from "../api/useAction";
import { type FormProps, ResourceForm } from "../resources/ResourceForm";
import { KeyField, LimitFields, PresetPicker } from "./ConnectionFields";
import { TestResult } from "./TestResult";

function settingsOf(stored?: Connection): ConnectionSettings {
  return {
    name: stored?.name ?? "",
    base_url: stored?.base_url ?? "",
    default_model: stored?.default_model ?? "",
    requests_per_minute: stored?.requests_per_minute ?? null,
    tokens_per_minute: stored?.tokens_per_minute ?? null,
    input_price: stored?.input_price ?? null,
    output_price: stored?.output_price ?? null,
  };
}

export function ConnectionDialog(props: FormProps<Connection>) {
  const { stored, onClose } = props;
  const [settings, setSettings] = useState(() => settingsOf(stored));
  const [preset, setPreset] = useState<Preset>();
  const save = useAction({
    mutationFn: (workspace?: number) =>
      stored ? updateConnection(stored.id, settings) : createConnection({ ...settings, workspace }),
  });
  const test = useAction({
    mutationFn: () => testConnection(stored?.id, { base_url: settings.base_url, api_key: settings.api_key }),
  });
  const error = save.error ?? test.error;
  const errorOf = (field: keyof ConnectionSettings) => errorAt(error, field);
  const models = test.data?.models ?? [];

  function change(changes: Partial<ConnectionSettings>) {
    setSettings((before) => ({ ...before, ...changes }));
    if (save.isError) save.reset();
    if ("base_url" in changes || "api_key" in changes) test.reset();
  }

  function pick(picked: Preset) {
    const ownName = settings.name !== "" && settings.name !== preset?.name;
    // A key that was typed for one service must not go to another.
    const api_key = preset && preset !== picked ? undefined : settings.api_key;
    change({ name: ownName ? settings.name : picked.name, base_url: picked.base_url, api_key });
    setPreset(picked);
  }

  function runTest() {
    save.reset();
    test.mutate(undefined, {
      onSuccess: ({ models: [only, ...others] }) => {
        if (only && others.length === 0) {
          setSettings((before) => ({ ...before, default_model: before.default_model || only }));
        }
      },
    });
  }

  return (
    <ResourceForm
      {...props}
      noun="connection"
      error={error}
      isSaving={save.isPending}
      onSave={(workspace) => save.mutate(workspace, { onSuccess: onClose })}
    >
      {!stored && <PresetPicker chosen={preset} onPick={pick} />}
      <TextInput
        label="Name"
        description={
          stored &&
          settings.name !== stored.name &&
          `Steps that name “${stored.name}” will need the new name.`
        }
        inputWrapperOrder={["label", "input", "description", "error"]}
        value={settings.name}
        error={errorOf("name")}
        onChange={(event) => change({ name: event.target.value })}
      />
      <TextInput
        label="Address"
        placeholder="Usually ends in /v1"
        inputMode="url"
        autoComplete="off"
        spellCheck={false}
        value={settings.base_url}
        error={errorOf("base_url")}
        onChange={(event) => change({ base_url: event.target.value })}
      />
      <KeyField
        value={settings.api_key}
        saved={stored?.has_key ?? false}
        moved={settings.base_url !== stored?.base_url}
        needed={preset?.needs_key ?? false}
        error={errorOf("api_key")}
        onChange={(api_key) => change({ api_key })}
      />
      <Group gap="xs" align="start" wrap="nowrap">
        <Autocomplete
          flex={1}
          label="Default model"
          placeholder={models.length > 0 ? "Pick or type a model" : "Press Test to list the models"}
          data={models}
          limit={100}
          value={settings.default_model}
          error={errorOf("default_model")}
          onChange={(default_model) => change({ default_model })}
        />
        <Button variant="default" mt={22} loading={test.isPending} onClick={runTest}>
          Test
        </Button>
      </Group>
      {test.data && <TestResult result={test.data} model={settings.default_model ?? ""} />}
      <LimitFields settings={settings} errorOf={errorOf} onChange={change} />
    </ResourceForm>
  );
}
