import { Autocomplete, Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { type FormEvent, useState } from "react";
import { useServedModels } from "../../api/connections";
import { asText } from "../../api/json";
import { saveVariant, type Variant } from "../../api/trialTable";
import { useAction } from "../../api/useAction";
import { Dialog } from "../../ui/Dialog";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { NumberField } from "../../ui/NumberField";
import { fieldsOf } from "../document/fields";
import { findNode } from "../document/model";
import { Setting, TextButton } from "../forms/controls";
import { ConnectionForm, useModels } from "../forms/models";
import { saveFirst } from "../saving/draft";
import { TemplateInput } from "../settings/expressions/TemplateInput";
import { useScope } from "../settings/useScope";
import { useEditor } from "../state/editor";

const TEXTS = ["connection", "model", "prompt", "instructions"] as const;
type Texts = Record<(typeof TEXTS)[number], string>;

type Effort = NonNullable<Parameters<typeof saveVariant>[1]["reasoning_effort"]> | null;

type Props = { step: string; variant?: Variant; onClose: () => void };

/** The step's settings, to be changed into a variant's. The server keeps only those that differ. */
export default function VariantDialog({ step, variant, onClose }: Props) {
  const editor = useEditor();
  const { flowId, store, canEdit } = editor;
  const [first] = useState(() => ({
    ...findNode(store.state.getState().flow, step)?.config,
    ...variant?.changes,
  }));
  const [texts, setTexts] = useState(
    () => Object.fromEntries(TEXTS.map((name) => [name, asText(first[name] as string | undefined)])) as Texts,
  );
  // Undefined leaves it the step's, which may be an expression.
  const [temperature, setTemperature] = useState(variant?.changes.temperature as number | null | undefined);
  const [effort, setEffort] = useState((first.reasoning_effort ?? null) as Effort);
  const [rowsPerCall, setRowsPerCall] = useState((first.rows_per_call ?? null) as number | null);
  const [isConnecting, setConnecting] = useState(false);
  const change = (changes: Partial<Texts>) => setTexts((before) => ({ ...before, ...changes }));
  const names = useScope(step);
  const efforts =
    fieldsOf(editor.kinds.get("llm")?.settings).find(({ name }) => name === "reasoning_effort")?.choices ??
    [];

  const { stored, environment } = useModels();
  const byDefault = stored.find(({ is_default }) => is_default);
  const server = texts.connection
    ? stored.find(({ name }) => name === texts.connection)
    : (byDefault ?? environment ?? undefined);
  const served = useServedModels(canEdit && !server?.fault ? server : undefined);
  const others = new Set([
    ...stored.filter((each) => each !== byDefault).map(({ name }) => name),
    texts.connection,
  ]);
  others.delete("");

  const save = useAction({
    mutationFn: async () => {
      await saveFirst(editor);
      return saveVariant(flowId, {
        node: step,
        letter: variant?.letter,
        ...texts,
        temperature,
        reasoning_effort: effort,
        rows_per_call: rowsPerCall,
      });
    },
    onSuccess: onClose,
  });
  function submit(event: FormEvent): void {
    event.preventDefault();
    save.mutate();
  }

  if (isConnecting) return <ConnectionForm onClose={() => setConnecting(false)} />;
  return (
    <Dialog title={variant ? `Variant ${variant.letter}` : "Add a variant"} size="lg" onClose={onClose}>
      <Stack component="form" gap="sm" onSubmit={submit}>
        <Text size="sm" c="dimmed">
          What you leave as it is follows the step, also when you edit that later.
        </Text>
        <Group grow align="start" gap="sm">
          <Setting
            title="Connection"
            aside={canEdit && <TextButton onClick={() => setConnecting(true)}>Add</TextButton>}
          >
            <NativeSelect
              aria-label="Connection"
              disabled={!canEdit}
              data={[{ value: "", label: byDefault ? `${byDefault.name} (default)` : "Default" }, ...others]}
              value={texts.connection}
              onChange={({ target }) => change({ connection: target.value, model: "" })}
            />
          </Setting>
          <Setting title="Model">
            <Autocomplete
              aria-label="Model"
              readOnly={!canEdit}
              data={[...new Set(served)]}
              // A name that is complete narrows nothing: the others are what the list is opened for.
              filter={served.includes(texts.model) ? ({ options }) => options : undefined}
              placeholder={server?.default_model}
              value={texts.model}
              onChange={(model) => change({ model })}
            />
          </Setting>
        </Group>
        <Group grow align="start" gap="sm">
          <Setting title="Temperature">
            <NumberField
              aria-label="Temperature"
              readOnly={!canEdit}
              min={0}
              max={2}
              placeholder={typeof first.temperature === "string" ? first.temperature : "Default"}
              defaultValue={temperature ?? (typeof first.temperature === "number" ? first.temperature : null)}
              onChange={setTemperature}
            />
          </Setting>
          <Setting title="Reasoning effort">
            <NativeSelect
              aria-label="Reasoning effort"
              disabled={!canEdit}
              data={[{ value: "", label: "Not set" }, ...efforts]}
              value={effort ?? ""}
              onChange={({ target }) => setEffort((target.value || null) as Effort)}
            />
          </Setting>
          <Setting title="Rows per call">
            <NumberField
              aria-label="Rows per call"
              readOnly={!canEdit}
              isWhole
              min={1}
              placeholder="1"
              defaultValue={rowsPerCall}
              onChange={setRowsPerCall}
            />
          </Setting>
        </Group>
        <Setting title="Prompt">
          <TemplateInput
            label="Prompt"
            isTall
            hasOwnUndo
            names={names}
            value={texts.prompt}
            onChange={(prompt) => change({ prompt })}
          />
        </Setting>
        <Setting title="Instructions">
          <TemplateInput
            label="Instructions"
            isQuiet
            hasOwnUndo
            names={names}
            value={texts.instructions}
            onChange={(instructions) => change({ instructions })}
          />
        </Setting>
        {save.error && <ErrorNotice error={save.error} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            {canEdit ? "Cancel" : "Close"}
          </Button>
          {canEdit && (
            <Button type="submit" loading={save.isPending}>
              {variant ? "Save" : "Add"}
            </Button>
          )}
        </Group>
      </Stack>
    </Dialog>
  );
}
