import { Alert, Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { type FormEvent, type MouseEvent, useState } from "react";
import type { JsonObject } from "../../api/json";
import { asText } from "../../api/json";
import type { Caps } from "../../api/runs";
import { CapFields } from "../../execution/starting/CapFields";
import { callsModels, offersCaps } from "../../execution/starting/estimates";
import { RunPreview } from "../../execution/starting/RunPreview";
import { SendsWarning, StartError } from "../../execution/starting/StartNotices";
import { Dialog } from "../../ui/Dialog";
import { readInputValue } from "../../ui/typedValues";
import { inputsOf } from "../document/inputs";
import { isLoop } from "../document/model";
import { Setting } from "../forms/controls";
import { ConnectionForm, NoModel, useModels } from "../forms/models";
import { AttachButton } from "../inputs/AttachButton";
import { AttachedFile } from "../inputs/AttachedFile";
import { ProblemList } from "../problems/Problems";
import { useProblems } from "../problems/useProblems";
import { useEditor, useEditorState } from "../state/editor";
import { blocking, missingInputs, useLaunch } from "./launch";
import { ReplacedRuns } from "./ReplacedRuns";
import { Savings } from "./Savings";
import { tryLabel } from "./sample";
import { type PendingLaunch, runningOf, useRunning } from "./store";

const TITLES = { step: "Try this step", variants: "Try variants", run: "Run all" };
const HINTS: Record<string, string> = {
  number: "A number",
  boolean: "yes or no",
  object: '{"key": "value"}',
};

/** Everything that stands between a flow and its run: inputs, problems, its size, its requests, or the server's refusal. */
export default function RunDialog(pending: PendingLaunch) {
  const { launch, error, warning, preview } = pending;
  const editor = useEditor();
  const running = runningOf(editor);
  const start = useLaunch();
  const isStarting = useRunning(({ starting }) => starting !== undefined);
  const sample = useRunning((running) => running.sample);
  const flow = useEditorState((state) => state.flow);
  const attached = useEditorState((state) => state.attachments);
  const errors = blocking(launch, useProblems());
  const isLacking = useModels().isLacking;
  const lacksModel = isLacking && flow.nodes.some((node) => node.kind === "llm");
  const isReady = !errors.length && !error && !warning && !preview && !lacksModel;
  const missing = missingInputs(flow, editor.kinds, attached);
  const [asked] = useState(missing);
  const [texts, setTexts] = useState(
    () => new Map(Object.entries(running.getState().inputs).map(([name, value]) => [name, asText(value)])),
  );
  const [caps, setCaps] = useState<Caps>();
  const [cancels, setCancels] = useState(true);
  const replaced = preview?.replaces ?? [];
  const changes = (warning ?? preview)?.changes ?? [];
  const isFull = launch.action === "run";
  const hasLoop = flow.nodes.some(isLoop);
  const [isConnecting, setConnecting] = useState(false);
  const [showsRefusals, setShowsRefusals] = useState(false);
  const typeOf = (name: string) => String(inputsOf(flow)[name]?.type);
  const read = (name: string) => readInputValue(typeOf(name), texts.get(name) ?? "");
  const close = () => running.setState({ pending: undefined });

  function submit(event: FormEvent) {
    event.preventDefault();
    const inputs: JsonObject = {};
    for (const name of missing) {
      const reading = read(name);
      if (!("value" in reading)) return setShowsRefusals(true);
      inputs[name] = reading.value ?? null;
    }
    start(launch, { inputs, caps, cancelsEarlier: replaced.length ? cancels : undefined, seen: pending });
  }

  function tryFirst({ currentTarget }: MouseEvent<HTMLButtonElement>) {
    if (!currentTarget.form?.reportValidity()) return;
    const shown = caps ?? { ...preview?.caps, lift_caps: true };
    setCaps(shown);
    start({ action: "try" }, { caps: shown });
  }

  function previewAgain() {
    // What was seen is of no revision, so this cannot start the run.
    start(launch, { inputs: running.getState().inputs, seen: { launch, preview } });
  }

  function backFromConnecting() {
    setConnecting(false);
    running.setState({ pending: { launch } });
  }

  if (isConnecting) return <ConnectionForm onClose={backFromConnecting} />;
  return (
    <Dialog
      title={
        launch.action === "try"
          ? tryLabel(sample)
          : isFull && launch.afresh
            ? "Start afresh"
            : TITLES[launch.action]
      }
      onClose={close}
    >
      <Stack component="form" onSubmit={submit}>
        {asked.map((name) => {
          const attachment = attached.find((file) => file.input === name);
          return typeOf(name) === "list" ? (
            <Setting key={name} title={name}>
              {attachment && <AttachedFile attachment={attachment} />}
              <AttachButton input={name} isReplacing={!!attachment} />
            </Setting>
          ) : (
            <Textarea
              key={name}
              label={name}
              data-autofocus
              autosize
              maxRows={8}
              placeholder={HINTS[typeOf(name)]}
              value={texts.get(name) ?? ""}
              error={showsRefusals && read(name).refusal}
              onChange={(event) => setTexts(new Map(texts).set(name, event.target.value))}
            />
          );
        })}
        {errors.length > 0 && (
          <Stack gap={8}>
            <Text size="sm">{"node" in launch ? "The step" : "The flow"} cannot run yet.</Text>
            <ProblemList problems={errors} onJump={close} />
          </Stack>
        )}
        {(launch.action === "try" || launch.action === "variants") && sample?.problem && (
          <Alert color="yellow">{sample.problem}</Alert>
        )}
        {preview && <RunPreview preview={preview} isBrief={replaced.length > 0} />}
        {preview && <Savings savings={preview.savings} isBehind={isStarting} onChanged={previewAgain} />}
        <ReplacedRuns
          runs={replaced}
          cancels={cancels}
          onChange={isFull && launch.afresh ? setCancels : undefined}
        />
        <SendsWarning changes={changes}>
          {!isFull && (
            <Text size="sm">A trial sends real requests, except where it can reuse an earlier reply.</Text>
          )}
        </SendsWarning>
        {preview && offersCaps(preview) && <CapFields caps={caps ?? preview.caps} onChange={setCaps} />}
        {warning?.detour && <Alert color="yellow">{warning.detour}</Alert>}
        {lacksModel && <NoModel onConnect={() => setConnecting(true)} />}
        {error && !(lacksModel && error.message.includes("no model connection")) && (
          <StartError error={error} />
        )}
        {isReady && !asked.length && <Text size="sm">The flow is ready to run.</Text>}
        <Group justify="flex-end" gap="xs">
          {isFull && preview && !preview.estimate && hasLoop && callsModels(preview) && (
            <Button variant="subtle" mr="auto" px="xs" disabled={isStarting} onClick={tryFirst}>
              {tryLabel(sample)} first
            </Button>
          )}
          <Button variant="default" onClick={close}>
            Cancel
          </Button>
          <Button
            type="submit"
            loading={isStarting}
            disabled={errors.length > 0 || missing.some((name) => typeOf(name) === "list")}
          >
            {changes.length ? `Send and ${isFull ? "run" : "try"}` : "Start"}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
