import { Alert, Button, Loader, Stack, Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { ApiError } from "../api/client";
import { dismissRefused, useOutbox } from "../asks/outbox";
import { describeReply } from "../asks/replies";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatPlural } from "../ui/format";
import classes from "./Inbox.module.css";
import { sendUndoable, useUndoable } from "./undo";

export function UndoBar({ onUndo }: { onUndo: () => void }) {
  const answers = useUndoable(({ undoable }) => undoable.at(-1)?.answers);
  return (
    <section className={classes.undo} aria-label="Your last answer" aria-live="polite">
      {answers && (
        <>
          <Text size="sm" truncate>
            Sending{" "}
            {answers.length === 1 && answers[0]
              ? `“${describeReply(...answers[0])}”`
              : formatPlural(answers.length, "answer")}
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
          <Button size="compact-sm" variant="subtle" flex="none" onClick={sendUndoable}>
            Send now
          </Button>
        </>
      )}
    </section>
  );
}

/** `error` is that of the list, which shows that the server is away before any answer does. */
function Away({ error }: { error: Error | null }) {
  const { unsent, obstacle } = useOutbox();
  const cause = obstacle ?? error;
  if (!cause) return null;
  if (cause instanceof ApiError && cause.status >= 400 && cause.status < 500)
    return <ErrorNotice error={cause} />;
  return (
    <Alert color="yellow" p="xs" icon={<Loader size={14} color="yellow" />}>
      <Text size="sm">
        The server is away.{" "}
        {unsent.length > 0
          ? `${formatPlural(unsent.length, "answer")} kept in this browser will be sent when it is back.`
          : "What you answer now is kept, and sent when it is back."}
      </Text>
    </Alert>
  );
}

function Refused() {
  const refused = useOutbox((state) => state.refused);
  if (refused.length === 0) return null;
  return (
    <Alert
      color="red"
      p="xs"
      icon={<CircleAlert size={16} />}
      title={
        refused.length === 1 ? "Your answer was not used" : `${refused.length} of your answers were not used`
      }
      withCloseButton
      closeButtonLabel="Dismiss"
      onClose={dismissRefused}
    >
      <Stack gap={6} mah={110} tabIndex={0} style={{ overflowY: "auto", overflowWrap: "anywhere" }}>
        {refused.map(({ id, about, text, words = text, error }) => (
          <div key={id}>
            <Text size="xs" lineClamp={1}>
              {about}
            </Text>
            <Text size="sm">
              {error} Yours was “{words}”.
            </Text>
          </div>
        ))}
      </Stack>
    </Alert>
  );
}

export function OutboxNotices({ error }: { error: Error | null }) {
  return (
    <>
      <Away error={error} />
      <Refused />
    </>
  );
}
