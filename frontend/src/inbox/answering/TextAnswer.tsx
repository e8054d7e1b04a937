import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { type KeyboardEvent, useRef, useState } from "react";
import { hasJustAnswered } from "../undo";
import { isUndo } from "../useKeys";
import classes from "./answering.module.css";

interface Props {
  initial: string;
  onEdit?: (text: string) => void;
  onAnswer: (text: string) => void;
  /** Takes back the answer before, for as long as this field has no typing of its own to undo. */
  onUndo?: () => void;
}

export function TextAnswer({ initial, onEdit, onAnswer, onUndo }: Props) {
  const [text, setText] = useState(initial);
  const touched = useRef(false);
  const edited = useRef(false);
  const blank = text.trim() === "";

  function onKeyDown(event: KeyboardEvent): void {
    const sends = event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.nativeEvent.isComposing;
    const undoes = onUndo && isUndo(event) && !edited.current;
    touched.current ||= !event.repeat;
    // A key still held from the question before must neither type here nor send.
    if (sends || undoes || !touched.current) event.preventDefault();
    if (event.repeat) return;
    if (undoes) onUndo();
    if (sends && !blank && (edited.current || !hasJustAnswered())) onAnswer(text);
  }

  return (
    <Stack gap="xs">
      <Textarea
        aria-label="Your answer"
        placeholder="Your answer"
        aria-keyshortcuts="Control+Enter Meta+Enter"
        classNames={{ input: classes.field }}
        data-autofocus
        autosize
        minRows={2}
        maxRows={8}
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          edited.current = true;
          setText(target.value);
          onEdit?.(target.value);
        }}
      />
      <Group gap="sm">
        <Button disabled={blank} onClick={({ detail }) => detail < 2 && onAnswer(text)}>
          Send
        </Button>
        <Text size="xs" c="dimmed" className={classes.key}>
          Ctrl+Enter sends.
        </Text>
      </Group>
    </Stack>
  );
}
