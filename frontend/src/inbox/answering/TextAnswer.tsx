import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { type KeyboardEvent, useRef, useState } from "react";
import classes from "./answering.module.css";

interface Props {
  initial: string;
  onEdit?: (text: string) => void;
  onAnswer: (text: string) => void;
}

export function TextAnswer({ initial, onEdit, onAnswer }: Props) {
  const [text, setText] = useState(initial);
  const touched = useRef(false);
  const blank = text.trim() === "";

  function onKeyDown(event: KeyboardEvent): void {
    const sends = event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.nativeEvent.isComposing;
    touched.current ||= !event.repeat;
    // A key still held from the question before must neither type here nor send.
    if (sends || !touched.current) event.preventDefault();
    if (sends && !event.repeat && !blank) onAnswer(text);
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
