import { Button, Stack, Text } from "@mantine/core";
import type { Ask } from "../../api/types";
import type { Drafts } from "../../asks/drafts";
import { Dialog } from "../../ui/Dialog";
import { formatCount, formatPlural } from "../../ui/format";
import { OptionButtons } from "./OptionButtons";
import { sharedOptions } from "./sharedOptions";
import { TextAnswer } from "./TextAnswer";

interface Props {
  asks: Ask[];
  drafts: Drafts;
  onAnswer: (answers: [Ask, string][]) => void;
  onClose: () => void;
}

export function BulkAnswerDialog({ asks, drafts, onAnswer, onClose }: Props) {
  const options = sharedOptions(asks);
  const answerAll = (text: string) => onAnswer(asks.map((ask) => [ask, text]));
  const own = asks.flatMap((ask): [Ask, string][] => {
    const text = drafts.get(ask.id) ?? ask.suggestion;
    return text?.trim() && (ask.options.length === 0 || ask.options.includes(text)) ? [[ask, text]] : [];
  });
  const edited = own.filter(([{ suggestion }, text]) => text !== suggestion).length;
  return (
    <Dialog title={`Answer ${formatPlural(asks.length, "question")}`} onClose={onClose}>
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
          <Button variant="default" onClick={() => onAnswer(own)}>
            {edited > 0
              ? `Give each its own answer instead (${formatCount(edited)} as you edited)`
              : "Give each its suggested answer instead"}
          </Button>
        )}
      </Stack>
    </Dialog>
  );
}
