import { Switch, Text } from "@mantine/core";
import { useState } from "react";
import type { Caps } from "../api/runs";
import { createTrigger, type FlowInput, type Trigger, updateTrigger } from "../api/triggers";
import { useAction } from "../api/useAction";
import { CapFields } from "../execution/starting/CapFields";
import { ResourceForm } from "../resources/ResourceForm";
import { NumberField } from "../ui/NumberField";
import { InputFields, typedOf, valuesOf } from "./InputFields";
import { TimingFields } from "./TimingFields";

interface Props {
  flowId: string;
  kind: Trigger["kind"];
  /** Absent for a new one. */
  stored?: Trigger;
  inputs: FlowInput[];
  onSaved: (trigger: Trigger) => void;
  onClose: () => void;
}

export function TriggerDialog({ flowId, kind, stored, inputs, onSaved, onClose }: Props) {
  const [timing, setTiming] = useState({
    cron: stored?.cron ?? "0 9 * * *",
    time_zone: stored?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  });
  const [perMinute, setPerMinute] = useState<number | null>(stored?.per_minute ?? 60);
  const [reuse, setReuse] = useState(stored?.reuse ?? false);
  const [caps, setCaps] = useState<Caps>({ max_tokens: stored?.max_tokens, max_cost: stored?.max_cost });
  const [typed, setTyped] = useState(() => typedOf(stored?.inputs ?? {}, inputs));
  const [showsRefusals, setShowsRefusals] = useState(false);
  const save = useAction({
    mutationFn(values: Trigger["inputs"]) {
      const settings = {
        ...(kind === "schedule" ? timing : { per_minute: perMinute ?? undefined }),
        inputs: values,
        reuse,
        max_tokens: caps.max_tokens ?? null,
        max_cost: caps.max_cost ?? null,
      };
      return stored ? updateTrigger(stored.id, settings) : createTrigger(flowId, { kind, ...settings });
    },
    onSuccess: onSaved,
  });

  function submit() {
    const values = valuesOf(typed, inputs);
    setShowsRefusals(!values);
    if (values) save.mutate(values);
  }

  return (
    <ResourceForm
      noun={kind}
      stored={stored}
      workspaces={[]}
      // As one sentence at the foot, since the server checks the fields together.
      error={save.error && new Error(save.error.message)}
      isSaving={save.isPending}
      onSave={submit}
      onClose={onClose}
    >
      {kind === "schedule" ? (
        <TimingFields timing={timing} onChange={setTiming} />
      ) : (
        <>
          <Text size="sm" c="dimmed">
            Each POST to the webhook’s secret address starts a run, with the keys of its JSON body as inputs.
          </Text>
          <NumberField
            label="Requests a minute, at most"
            min={1}
            max={6000}
            isWhole
            required
            withAsterisk={false}
            defaultValue={perMinute}
            onChange={setPerMinute}
          />
        </>
      )}
      <InputFields
        kind={kind}
        inputs={inputs}
        typed={typed}
        showsRefusals={showsRefusals}
        onChange={setTyped}
      />
      <Switch
        label="Reuse results"
        description="Pay only for new and changed rows. The others keep the results that the flow already has."
        checked={reuse}
        onChange={(event) => setReuse(event.currentTarget.checked)}
      />
      <CapFields caps={caps} onChange={setCaps} />
    </ResourceForm>
  );
}
