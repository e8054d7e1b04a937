import { Text } from "@mantine/core";
import { Inbox } from "lucide-react";
import type { Run, StepRecord } from "../../api/types";
import { inboxPath } from "../../inbox/view";
import { CardLink } from "./CardLink";
import { Quoted } from "./Quoted";

/** What a step asked of a person, and who answered or where to. */
export function AskDetails({ run, step }: { run: Run; step: StepRecord }) {
  const question = step.settings?.question ?? step.ask?.question;
  return (
    <>
      {step.answered_by && (
        <Text size="xs" c="dimmed">
          Answered by {step.answered_by}
        </Text>
      )}
      {question !== undefined && <Quoted label="Question" value={question} />}
      {step.ask && run.can_edit && (
        <CardLink to={inboxPath({ run: run.id, start: step.ask.position })} icon={Inbox}>
          Answer it
        </CardLink>
      )}
    </>
  );
}
