import { Text, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Caps } from "../api/runs";
import { createTrigger, type FlowTriggers, type Trigger, updateTrigger } from "../api/triggers";
import { useAction } from "../api/useAction";
import { CapFields } from "../execution/starting/CapFields";
import { ResourceForm } from "../resources/ResourceForm";
import { NumberField } from "../ui/NumberField";
import { FormInputs } from "./FormInputs";
import { InputFields, typedOf, valuesOf } from "./InputFields";
import { RowsChoice } from "./RowsChoice";
import { TimingFields } from "./TimingFields";

const AT_A_CAP = {
  schedule: "A run pauses at a cap, and the schedule waits until it is resumed or cancelled.",
  webhook: "A run pauses at a cap, and can be resumed.",
  form: "A run pauses at a cap, and only an editor can resume it.",
};

interface Props {
  flow: { id: string; name: string };
  kind: Trigger["kind"];
  /** Absent for a new one. */
  stored?: Trigger;
  published: Pick<FlowTriggers, "inputs" | "reuse_warnings" | "triggers">;
  onSaved: (trigger: Trigger) => void;
  onClose: () => void;
}

export function TriggerDialog({ flow, kind, stored, published, onSaved, onClose }: Props) {
  const { inputs } = published;
  const [timing, setTiming] = useState({
    cron: stored?.cron ?? "0 9 * * *",
    time_zone: stored?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  });
  const [perMinute, setPerMinute] = useState<number | null>(stored?.per_minute ?? 60);
  const [reuse, setReuse] = useState(stored?.reuse ?? kind === "schedule");
  const [words, setWords] = useState({ title: stored?.title ?? "", description: stored?.description ?? "" });
  // An input that the published version no longer has cannot be shown, and so is dropped.
  const [fromFlow, setFromFlow] = useState(() =>
    inputs.map(({ name }) => name).filter((name) => stored?.from_flow.includes(name)),
  );
  const [asked, setAsked] = useState(stored?.asked ?? inputs.map(({ name }) => name));
  const [caps, setCaps] = useState<Caps>({ max_tokens: stored?.max_tokens, max_cost: stored?.max_cost });
  const [typed, setTyped] = useState(() => typedOf(stored?.inputs ?? {}, inputs));
  const [showsRefusals, setShowsRefusals] = useState(false);
  const save = useAction({
    mutationFn(values: Trigger["inputs"]) {
      const own = {
        schedule: timing,
        webhook: { per_minute: perMinute ?? undefined },
        form: { ...words, from_flow: fromFlow, asked },
      };
      const settings = {
        ...own[kind],
        inputs: values,
        reuse,
        max_tokens: caps.max_tokens ?? null,
        max_cost: caps.max_cost ?? null,
      };
      return stored ? updateTrigger(stored.id, settings) : createTrigger(flow.id, { kind, ...settings });
    },
    onSuccess: onSaved,
  });

  const { only_new, shared } = published.reuse_warnings;
  const isShared =
    kind !== "form" && published.triggers.some((each) => each.kind !== "form" && each.id !== stored?.id);
  const warnings = { ...published.reuse_warnings, only_new: isShared ? [...only_new, ...shared] : only_new };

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
      {kind === "schedule" && <TimingFields timing={timing} onChange={setTiming} />}
      {kind === "form" && (
        <>
          <TextInput
            label="Title"
            placeholder={flow.name}
            maxLength={200}
            data-autofocus
            value={words.title}
            onChange={({ target }) => setWords({ ...words, title: target.value })}
          />
          <Textarea
            label="Description"
            placeholder="What it does, and which file to bring"
            maxLength={2000}
            autosize
            minRows={2}
            maxRows={6}
            value={words.description}
            onChange={({ target }) => setWords({ ...words, description: target.value })}
          />
        </>
      )}
      {kind === "webhook" && (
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
      {kind === "form" ? (
        <FormInputs
          inputs={inputs}
          typed={typed}
          fromFlow={fromFlow}
          asked={asked}
          showsRefusals={showsRefusals}
          onChange={(fixed, taken, askedFor) => {
            setTyped(fixed);
            setFromFlow(taken);
            setAsked(askedFor);
          }}
        />
      ) : (
        <InputFields
          kind={kind}
          inputs={inputs}
          typed={typed}
          showsRefusals={showsRefusals}
          onChange={setTyped}
        />
      )}
      <RowsChoice reuse={reuse} warnings={warnings} onChange={setReuse} />
      <CapFields caps={caps} onChange={setCaps}>
        {AT_A_CAP[kind]}
      </CapFields>
    </ResourceForm>
  );
}
