import { Button, Group, Stack, Text } from "@mantine/core";
import type { Reply } from "../../api/asks";
import { asText } from "../../api/json";
import type { Ask } from "../../api/types";
import type { Drafts } from "../../asks/drafts";
import { REJECTION } from "../../asks/replies";
import { Dialog } from "../../ui/Dialog";
import { formatCount, formatPlural } from "../../ui/format";
import { answerFrom, typedFor } from "./formValues";
import { OptionButtons } from "./OptionButtons";
import { sharedOptions } from "./sharedOptions";
import { TextAnswer } from "./TextAnswer";

interface Props {
  asks: Ask[];
  drafts: Drafts;
  onAnswer: (answers: [Ask, Reply][]) => void;
  onClose: () => void;
}

/** What was typed for it, or else its suggestion, unless that is known not to do. */
function ownAnswer(ask: Ask, drafts: Drafts): { text: string; isEdited: boolean } | undefined {
  const draft = drafts.get(ask);
  // What someone wrote in a trial may have been a throwaway, and so must be seen first.
  if (ask.obstacle || (draft === undefined && ask.earlier?.in_trial && ask.earlier.is_edited))
    return undefined;
  if (ask.schema) {
    const isUnfit = draft === undefined && (ask.suggestion === null || Object.keys(ask.faults).length > 0);
    return isUnfit
      ? undefined
      : { text: answerFrom(ask, typedFor(ask, drafts)).text, isEdited: draft !== undefined };
  }
  const text = draft ?? asText(ask.suggestion);
  const isGiven = text.trim() || (ask.has_exits && ask.suggestion === null);
  const fits = isGiven && (ask.options.length === 0 || ask.options.includes(text));
  return fits ? { text, isEdited: text !== asText(ask.suggestion) } : undefined;
}

export function BulkAnswerDialog({ asks, drafts, onAnswer, onClose }: Props) {
  const options = sharedOptions(asks);
  const giveAll = (reply: Reply) => onAnswer(asks.map((ask) => [ask, reply]));
  const answerAll = (text: string) => giveAll({ text });
  const own = asks.flatMap((ask) => {
    const answer = ownAnswer(ask, drafts);
    return answer ? { ask, ...answer } : [];
  });
  const giveOwn = () => onAnswer(own.map(({ ask, text }) => [ask, { text }]));
  const edited = own.filter(({ isEdited }) => isEdited).length;
  const title = `Answer ${formatPlural(asks.length, "question")}`;

  // One text for all would take the place of every draft.
  if (asks.some(({ schema, has_exits }) => schema || has_exits)) {
    const decides = asks.every(({ has_exits }) => has_exits);
    const left = asks.length - own.length;
    const needsReading = asks.some(
      ({ obstacle, earlier }) => obstacle || (earlier?.in_trial && earlier.is_edited),
    );
    return (
      <Dialog title={title} onClose={onClose}>
        <Stack>
          <Text size="sm">
            Each is {decides ? "approved" : "sent"} as it is suggested
            {edited > 0 && `, or as you edited it (${formatCount(edited)})`}.
            {left > 0 &&
              ` ${formatCount(left)} must be ${needsReading ? "looked at" : "fixed"} first, and will stay open.`}{" "}
            Once sent, it cannot be changed.
          </Text>
          <Group gap="sm">
            <Button data-autofocus disabled={own.length === 0} onClick={giveOwn}>
              {decides ? "Approve" : "Send"} {formatCount(own.length)}
            </Button>
            {decides && (
              <Button variant="default" onClick={() => giveAll(REJECTION)}>
                Reject {formatCount(asks.length)}
              </Button>
            )}
          </Group>
        </Stack>
      </Dialog>
    );
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <Stack>
        <Text size="sm">
          {options?.length === 0
            ? "These questions have no option in common. Select fewer, or answer them one by one."
            : `Each gets the same answer${edited > 0 ? ", in place of what you typed" : ""}. Once sent, it cannot be changed.`}
        </Text>
        {options ? (
          <OptionButtons options={options} inDialog onAnswer={answerAll} />
        ) : (
          <TextAnswer initial="" onAnswer={answerAll} />
        )}
        {own.length === asks.length && (
          <Button variant="default" onClick={giveOwn}>
            {edited > 0
              ? `Give each its own answer instead (${formatCount(edited)} as you edited)`
              : "Give each its suggested answer instead"}
          </Button>
        )}
      </Stack>
    </Dialog>
  );
}
