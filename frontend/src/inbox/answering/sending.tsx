import { Button, Group, Text } from "@mantine/core";
import { Check, X } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import { hasJustAnswered } from "../undo";
import { chordOf, useKeys } from "../useKeys";
import classes from "./answering.module.css";

const TOO_QUICK = "That came right after your last answer, so this one is still open. Press again.";

interface Sending {
  /** Absent while there is nothing to send. */
  onSend?: () => void;
  /** For a question with exits, which sending then approves. */
  onReject?: () => void;
}

/** `onUndo` takes back the answer before, for as long as these fields have no typing of their own to undo. */
export function useSendingKeys({ onSend, onReject, onUndo }: Sending & { onUndo?: () => void }) {
  const touched = useRef(false);
  const edited = useRef(false);
  const [notice, setNotice] = useState<string>();
  // A rejection sends nothing, so it is never held back: the next press might approve what it was meant for.
  const actions = {
    Send(): void {
      const isUnread = !edited.current && hasJustAnswered();
      setNotice(isUnread ? TOO_QUICK : undefined);
      if (!isUnread) onSend?.();
    },
    Reject: onReject ?? (() => setNotice("This question cannot be rejected. Ctrl+Enter sends your answer.")),
  };
  useKeys(actions);
  return {
    /** Why the last press did nothing. */
    notice,
    noteEdit(): void {
      edited.current = true;
      setNotice(undefined);
    },
    onKeyDown(event: KeyboardEvent): void {
      const chord = event.nativeEvent.isComposing ? undefined : chordOf(event);
      const act = chord && { ...actions, Undo: edited.current ? undefined : onUndo }[chord];
      touched.current ||= !event.repeat;
      // A key still held from the question before must neither type here nor send.
      if (act || !touched.current) event.preventDefault();
      if (!event.repeat) act?.();
    },
  };
}

export function SendButtons({ onSend, onReject, fault: given }: Sending & { fault?: string }) {
  const [wasTooQuick, setTooQuick] = useState(false);
  const fault = given || (wasTooQuick && TOO_QUICK);
  // The second half of a double click would land on the next question.
  const once =
    (act?: () => void) =>
    ({ detail }: { detail: number }) => {
      setTooQuick(detail > 1);
      if (detail < 2) act?.();
    };
  return (
    <Group gap="sm">
      <Button
        disabled={!onSend}
        leftSection={onReject && <Check size={16} />}
        aria-keyshortcuts="Control+Enter Meta+Enter"
        onClick={once(onSend)}
      >
        {onReject ? "Approve" : "Send"}
      </Button>
      {onReject && (
        <Button
          variant="default"
          leftSection={<X size={16} />}
          aria-keyshortcuts="Control+Shift+Enter Meta+Shift+Enter"
          onClick={once(onReject)}
        >
          Reject
        </Button>
      )}
      {fault && (
        <Text size="sm" role="alert" className={classes.fault}>
          {fault}
        </Text>
      )}
      {!fault && !onReject && (
        <Text size="xs" c="dimmed" className={classes.key}>
          Ctrl+Enter sends.
        </Text>
      )}
    </Group>
  );
}
