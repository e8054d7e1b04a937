import { Alert, Button, Group, Text } from "@mantine/core";
import type { Ask } from "../../api/types";

function ofTrial({ in_trial, is_before_mail }: Ask): string | undefined {
  if (!in_trial) return undefined;
  return is_before_mail
    ? "This is a trial, so no mail goes to the recipient. A full run asks again, with your answer filled in."
    : "This is a trial. Its later steps go on from your answer, and Run all keeps it without asking again.";
}

function ofEarlier({ earlier }: Ask): string | undefined {
  if (!earlier) return undefined;
  const { answered_by: person, in_trial, run_number, is_rejected, is_edited } = earlier;
  const where = `${in_trial ? "trial" : "run"} ${run_number}`;
  if (is_rejected) return `${person} rejected this draft in ${where}.`;
  return is_edited
    ? `This begins with what ${person} wrote in ${where}.`
    : `${person} accepted this draft in ${where}.`;
}

/** What an answer will and will not do, and what other runs have had for this row. */
export function Background({ ask, onDraft }: { ask: Ask; onDraft?: () => void }) {
  const isReal = ask.earlier?.in_trial && !ask.in_trial && ask.is_before_mail;
  const said = [ofTrial(ask), ofEarlier(ask), isReal && "This time the mail is really sent."];
  const text = ask.obstacle ?? said.filter(Boolean).join(" ");
  if (!text) return null;
  return (
    <Alert role="note" color={ask.obstacle || isReal ? "yellow" : "blue"} p="xs" mb="md" flex="none">
      <Group justify="space-between" gap="xs">
        <Text size="sm">{text}</Text>
        {onDraft && (
          <Button size="compact-sm" variant="default" onClick={onDraft}>
            Back to the draft
          </Button>
        )}
      </Group>
    </Alert>
  );
}
