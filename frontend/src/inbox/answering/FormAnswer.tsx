import { useCallbackRef } from "@mantine/hooks";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { checkAnswer } from "../../api/asks";
import { type JsonObject, withKey, writeJson } from "../../api/json";
import type { Ask } from "../../api/types";
import type { Drafts } from "../../asks/drafts";
import classes from "./answering.module.css";
import { CONTROLS, FormFields } from "./FormFields";
import { answerFrom, formOf, typedFor } from "./formValues";
import { SendButtons, useSendingKeys } from "./sending";

const PATIENCE_MS = 10_000;

/** The first field that needs fixing, or else the first of all. */
export function focusField(within: Element | null): void {
  const unfit = within?.querySelector<HTMLElement>(
    `[aria-invalid=true], [data-unfit] :is(${CONTROLS}, button)`,
  );
  const first = within?.querySelector<HTMLElement>(`[data-answer] :is(${CONTROLS})`);
  const field = unfit ?? first;
  field?.focus();
  if (field instanceof HTMLTextAreaElement) field.setSelectionRange(field.value.length, field.value.length);
}

interface Props {
  ask: Ask;
  drafts: Drafts;
  onAnswer: (json: string) => void;
  onReject?: () => void;
  onUndo: () => void;
  /** The fields stand beside the item, and the buttons where those of any question are. */
  children: (fields: ReactNode, buttons: ReactNode) => ReactNode;
}

export function FormAnswer({ ask, drafts, onAnswer, onReject, onUndo, children }: Props) {
  const form = useMemo(() => formOf(ask.schema), [ask.schema]);
  const [typed, setTyped] = useState(() => typedFor(ask, drafts));
  const [faults, setFaults] = useState(drafts.get(ask) === undefined ? ask.faults : {});
  const box = useRef<HTMLFieldSetElement>(null);
  // The check that is awaited. Typing on, or leaving the question, calls the sending off.
  const awaited = useRef<object>(undefined);
  const answer = useCallbackRef(onAnswer);

  async function onSend(): Promise<void> {
    const { text, faults: known } = answerFrom(ask, typed);
    const turn = {};
    awaited.current = turn;
    // While the server is away the answer waits in the outbox, and comes back with its edits if it is refused.
    const check = () => checkAnswer(ask.id, text, AbortSignal.timeout(PATIENCE_MS)).catch(() => undefined);
    const found = known ?? (await check())?.faults ?? {};
    if (awaited.current !== turn || !box.current) return;
    if (Object.keys(found).length === 0) return answer(text);
    flushSync(() => setFaults(found));
    focusField(box.current);
  }

  const keys = useSendingKeys({ onSend, onReject, onUndo });

  function edit(values: JsonObject, name: string): void {
    awaited.current = undefined;
    keys.noteEdit();
    setTyped(values);
    setFaults(withKey(withKey(faults, name, undefined), "", undefined));
    drafts.set(ask, writeJson(values));
  }

  const names = new Set(form.type === "group" ? form.fields.map(([name]) => name) : []);
  const unfit = Object.entries(faults);
  const own = unfit.flatMap(([name]) => (names.has(name) ? name : []));
  const others = unfit.flatMap(([name, fault]) => (names.has(name) ? [] : fault));
  const fault = [
    ...(own.length ? [`Fix ${new Intl.ListFormat("en").format(own)} first.`] : []),
    ...others,
  ].join(" ");
  return children(
    <fieldset
      ref={box}
      className={classes.form}
      aria-label="Your answer"
      data-answer
      onKeyDown={keys.onKeyDown}
    >
      <FormFields form={form} values={typed} faults={faults} onChange={edit} />
    </fieldset>,
    <SendButtons onSend={onSend} onReject={onReject} fault={keys.notice ?? fault} />,
  );
}
