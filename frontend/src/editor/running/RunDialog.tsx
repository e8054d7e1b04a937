import { Button, Group, Modal, Stack, Text, Textarea } from "@mantine/core";
import { type FormEvent, useState } from "react";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { inputsOf } from "../document/inputs";
import type { JsonObject } from "../document/model";
import { AttachButton } from "../inputs/AttachButton";
import { AttachedFile } from "../inputs/AttachedFile";
import { readInputValue } from "../inputs/inputTypes";
import { ProblemList } from "../problems/ProblemList";
import { useProblems } from "../problems/useProblems";
import { Setting } from "../settings/controls";
import { useEditorState, useSaveState } from "../state/editor";
import { missingInputs } from "./launch";

type Props = {
  action: string;
  /** Why the last attempt did not start. */
  error: Error | null;
  isStarting: boolean;
  onStart: (inputs: JsonObject) => void;
  onClose: () => void;
};

const HINTS: Record<string, string> = {
  number: "A number",
  boolean: "yes or no",
  object: '{"key": "value"}',
};

/** Everything that stands between a flow and its run: inputs to give, problems to mend, or the server's refusal. */
export function RunDialog({ action, error, isStarting, onStart, onClose }: Props) {
  const flow = useEditorState((state) => state.flow);
  const attached = useSaveState((state) => state.saved.attachments);
  const errors = useProblems().filter((problem) => problem.severity === "error");
  const missing = missingInputs(flow, attached);
  const [asked] = useState(missing);
  const [texts, setTexts] = useState(new Map<string, string>());
  const [showsRefusals, setShowsRefusals] = useState(false);
  const typeOf = (name: string) => String(inputsOf(flow)[name]?.type);
  const read = (name: string) => readInputValue(typeOf(name), texts.get(name) ?? "");

  function submit(event: FormEvent) {
    event.preventDefault();
    const inputs: JsonObject = {};
    for (const name of missing) {
      const reading = read(name);
      if (!("value" in reading)) return setShowsRefusals(true);
      inputs[name] = reading.value ?? null;
    }
    onStart(inputs);
  }

  return (
    <Modal opened onClose={onClose} title={action} size={480}>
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
            <Text size="sm">The flow cannot run yet.</Text>
            <ProblemList problems={errors} onJump={onClose} />
          </Stack>
        )}
        {error && <ErrorNotice error={error} />}
        {!errors.length && !error && !asked.length && <Text size="sm">The flow is ready to run.</Text>}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button
            type="submit"
            loading={isStarting}
            disabled={errors.length > 0 || missing.some((name) => typeOf(name) === "list")}
          >
            Start
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
