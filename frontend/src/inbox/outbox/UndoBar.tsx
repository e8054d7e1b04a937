import { Button, Text } from "@mantine/core";
import { formatPlural } from "../../ui/format";
import classes from "../Inbox.module.css";
import { sendHeld, useHeld } from "./undoing";

export function UndoBar({ onUndo }: { onUndo: () => void }) {
  const answers = useHeld(({ held }) => held.at(-1)?.answers);
  return (
    <section className={classes.undo} aria-label="Your last answer" aria-live="polite">
      {answers && (
        <>
          <Text size="sm" truncate>
            Sending {answers.length === 1 ? `“${answers[0]?.[1]}”` : formatPlural(answers.length, "answer")}
          </Text>
          <Button
            size="compact-sm"
            variant="default"
            flex="none"
            aria-keyshortcuts="U Control+Z Meta+Z"
            onClick={onUndo}
          >
            Undo
          </Button>
          <Button size="compact-sm" variant="subtle" flex="none" onClick={sendHeld}>
            Send now
          </Button>
        </>
      )}
    </section>
  );
}
