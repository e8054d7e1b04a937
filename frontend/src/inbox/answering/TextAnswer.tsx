import { Stack, Textarea } from "@mantine/core";
import { useState } from "react";
import classes from "./answering.module.css";
import { SendButtons, useSendingKeys } from "./sending";

interface Props {
  initial: string;
  /** The decision alone is an answer, and the text a remark. */
  mayBeBlank?: boolean;
  onEdit?: (text: string) => void;
  onAnswer: (text: string) => void;
  onReject?: () => void;
  onUndo?: () => void;
}

export function TextAnswer({ initial, mayBeBlank, onEdit, onAnswer, onReject, onUndo }: Props) {
  const [text, setText] = useState(initial);
  const onSend = mayBeBlank || text.trim() ? () => onAnswer(text) : undefined;
  const keys = useSendingKeys({ onSend, onReject, onUndo });
  return (
    <Stack gap="xs" data-answer>
      <Textarea
        aria-label="Your answer"
        placeholder={mayBeBlank ? "A remark (optional)" : "Your answer"}
        aria-keyshortcuts="Control+Enter Meta+Enter"
        classNames={{ input: classes.field }}
        data-autofocus
        autosize
        minRows={2}
        maxRows={8}
        value={text}
        onKeyDown={keys.onKeyDown}
        onChange={({ target }) => {
          keys.noteEdit();
          setText(target.value);
          onEdit?.(target.value);
        }}
      />
      <SendButtons onSend={onSend} onReject={onReject} fault={keys.notice} />
    </Stack>
  );
}
