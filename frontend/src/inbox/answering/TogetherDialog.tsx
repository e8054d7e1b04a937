import { Button, Stack, Text } from "@mantine/core";
import type { Ask } from "../../api/types";
import { Dialog } from "../../ui/Dialog";
import { formatPlural } from "../../ui/format";
import { OptionButtons } from "./OptionButtons";
import { sharedOptions } from "./sharedOptions";
import { TextAnswer } from "./TextAnswer";

interface Props {
  asks: Ask[];
  onAnswer: (answers: [Ask, string][]) => void;
  onClose: () => void;
}

export function TogetherDialog({ asks, onAnswer, onClose }: Props) {
  const options = sharedOptions(asks);
  const answerAll = (text: string) => onAnswer(asks.map((ask) => [ask, text]));
  const suggested = asks.flatMap((ask): [Ask, string][] =>
    ask.suggestion && (ask.options.length === 0 || ask.options.includes(ask.suggestion))
      ? [[ask, ask.suggestion]]
      : [],
  );
  return (
    <Dialog title={`Answer ${formatPlural(asks.length, "question")}`} onClose={onClose}>
      <Stack>
        <Text size="sm">
          {options?.length === 0
            ? "These questions have no option in common. Select fewer, or answer them one by one."
            : "Each gets the same answer, which cannot be changed afterwards."}
        </Text>
        {options ? (
          <OptionButtons options={options} inDialog onAnswer={answerAll} />
        ) : (
          <TextAnswer initial="" onAnswer={answerAll} />
        )}
        {suggested.length === asks.length && (
          <Button variant="default" onClick={() => onAnswer(suggested)}>
            Give each its suggested answer instead
          </Button>
        )}
      </Stack>
    </Dialog>
  );
}
