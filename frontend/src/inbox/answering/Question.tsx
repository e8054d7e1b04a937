import { Alert, Button, Group, Paper, Stack, Text } from "@mantine/core";
import { ChevronDown, ChevronUp } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Reply } from "../../api/asks";
import { asObject, asText, sameJson, writeJson } from "../../api/json";
import type { Ask } from "../../api/types";
import type { Drafts } from "../../asks/drafts";
import { REJECTION } from "../../asks/replies";
import { Beside } from "../../documents/Beside";
import { QuestionContext } from "../../documents/contexts";
import { IconButton } from "../../ui/IconButton";
import { KindIcon } from "../../ui/KindIcon";
import { Section } from "../../ui/Section";
import { TimeAgo } from "../../ui/TimeAgo";
import { Value } from "../../values/Value";
import { filesOf, Origin } from "../Origin";
import { chordOf } from "../useKeys";
import { Background } from "./Background";
import { FormAnswer, focusField } from "./FormAnswer";
import { asTyped, formOf } from "./formValues";
import { OptionButtons } from "./OptionButtons";
import classes from "./Question.module.css";
import { TextAnswer } from "./TextAnswer";

/** The item, and beside it what the steps before the question made of it. A document takes the item's place. */
function Evidence({ ask, hasFiles, form }: { ask: Ask; hasFiles: boolean; form?: ReactNode }) {
  const { item } = ask;
  // The form shows that one already.
  const drafts = ask.drafts.filter(({ output }) => !(form && sameJson(output, ask.suggestion)));
  const given = item !== null && (
    <Section title="Item">
      <Paper withBorder p="sm">
        <Value value={item} />
      </Paper>
    </Section>
  );
  const made = drafts.length > 0 && (
    <Section title="Draft">
      {drafts.map(({ node, title, kind, output }) => (
        <Paper key={node} withBorder p="sm">
          <Stack gap={8}>
            <Group gap={8} wrap="nowrap">
              <KindIcon kind={kind} size={22} />
              <Text size="sm" fw={600} truncate>
                {title}
              </Text>
            </Group>
            <Value value={output} />
          </Stack>
        </Paper>
      ))}
    </Section>
  );
  const fields = form && <Section title="Your answer">{form}</Section>;
  if (hasFiles)
    return (
      <div className={classes.evidence}>
        {fields}
        {made}
        {given}
      </div>
    );
  if (!form)
    return (
      <div className={classes.evidence}>
        {given}
        {made}
      </div>
    );
  return (
    <div className={classes.evidence}>
      {(given || made) && (
        <Stack>
          {given}
          {made}
        </Stack>
      )}
      {fields}
    </div>
  );
}

const MOVES = [
  { label: "Previous question", step: -1, Icon: ChevronUp },
  { label: "Next question", step: 1, Icon: ChevronDown },
] as const;

interface Props {
  ask: Ask;
  drafts: Drafts;
  /** The person is moving through the list, with keys that a text field would swallow. */
  browsing: boolean;
  closed: boolean;
  onMove: (step: 1 | -1) => void;
  onAnswer: (reply: Reply) => void;
  onUndo: () => void;
}

/** Mounted afresh for each question, when it takes the focus. */
export function Question({ ask, drafts, browsing, closed, onMove, onAnswer, onUndo }: Props) {
  const panel = useRef<HTMLElement>(null);
  const files = filesOf(ask);

  const [restarts, setRestarts] = useState(0);
  const draft = ask.earlier?.is_edited && ask.options.length === 0 ? ask.earlier.draft : null;

  function backToDraft(): void {
    drafts.set(ask, ask.schema ? writeJson(asTyped(formOf(ask.schema), asObject(draft))) : asText(draft));
    flushSync(() => setRestarts(restarts + 1));
    focusField(panel.current);
  }

  const takeFocus = useEffectEvent(() => {
    if (document.activeElement?.closest("[role=menu]")) return;
    panel.current?.focus();
    // A phone's keyboard would cover what has to be read first.
    if (!browsing && !matchMedia("(pointer: coarse)").matches) focusField(panel.current);
  });
  useLayoutEffect(() => takeFocus(), []);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") panel.current?.focus();
    if (event.key === "Enter" && event.target === panel.current && !chordOf(event)) {
      event.preventDefault();
      focusField(panel.current);
    }
  }

  const page = (form: ReactNode, answering: ReactNode) => (
    <article
      ref={panel}
      className={classes.panel}
      tabIndex={-1}
      aria-labelledby="question"
      aria-describedby="origin"
      onKeyDown={onKeyDown}
    >
      <div className={classes.reading}>
        <Group gap={2} wrap="nowrap">
          <Text id="origin" size="sm" c="dimmed" mr="auto" className={classes.origin}>
            <Origin ask={ask} />
            {" · "}asked <TimeAgo time={ask.created_at} />
            {ask.assignee && ` · for ${ask.assignee}`}
            {ask.is_stranded && ", who can no longer answer"}
          </Text>
          {MOVES.map(({ label, step, Icon }) => (
            <IconButton key={label} label={label} Icon={Icon} size="lg" onClick={() => onMove(step)} />
          ))}
        </Group>
        <h2 id="question" className={classes.question} data-long={ask.question.length > 160 || undefined}>
          {ask.question}
        </h2>
        <Background ask={ask} onDraft={draft === null ? undefined : backToDraft} />
        <QuestionContext value={ask.id}>
          <Beside files={files}>
            <Evidence ask={ask} hasFiles={files.length > 0} form={form} />
          </Beside>
        </QuestionContext>
      </div>
      <div className={classes.answer}>
        {closed && (
          <Alert color="yellow" p="xs" mb="xs">
            <Group justify="space-between" gap="xs">
              <Text size="sm">Someone has answered this meanwhile, or its run was stopped.</Text>
              <Button size="compact-sm" variant="default" onClick={() => onMove(1)}>
                Move on
              </Button>
            </Group>
          </Alert>
        )}
        {answering}
      </div>
    </article>
  );

  const send = (text: string) => onAnswer({ text });
  const sending = { onAnswer: send, onReject: ask.has_exits ? () => onAnswer(REJECTION) : undefined, onUndo };
  if (ask.schema)
    return (
      <FormAnswer key={restarts} ask={ask} drafts={drafts} {...sending}>
        {page}
      </FormAnswer>
    );
  const suggestion = ask.suggestion === null ? null : asText(ask.suggestion);
  return page(
    undefined,
    ask.options.length > 0 ? (
      <OptionButtons options={ask.options} suggestion={suggestion} onAnswer={send} />
    ) : (
      <TextAnswer
        key={restarts}
        initial={drafts.get(ask) ?? suggestion ?? ""}
        mayBeBlank={ask.has_exits && suggestion === null}
        onEdit={(text) => drafts.set(ask, text)}
        {...sending}
      />
    ),
  );
}
