import { Badge, Kbd, UnstyledButton } from "@mantine/core";
import { useKeys } from "../useKeys";
import classes from "./answering.module.css";

const KEYS = [..."123456789"];

interface Props {
  options: string[];
  suggestion?: string | null;
  inDialog?: boolean;
  onAnswer: (text: string) => void;
}

export function OptionButtons({ options, suggestion, inDialog, onAnswer }: Props) {
  const distinct = [...new Set(options)];
  const keyed = distinct.slice(0, KEYS.length).map((option, index) => [KEYS[index], () => onAnswer(option)]);
  useKeys(Object.fromEntries(keyed), { inDialog });
  return (
    <div className={classes.options}>
      {distinct.map((option, index) => (
        <UnstyledButton
          key={option}
          className={classes.option}
          aria-keyshortcuts={KEYS[index]}
          // The second half of a double click would land on the next question.
          onClick={({ detail }) => detail < 2 && onAnswer(option)}
        >
          {KEYS[index] && (
            <Kbd className={classes.key} aria-hidden>
              {KEYS[index]}
            </Kbd>
          )}
          {option}
          {option === suggestion && (
            <Badge component="span" fz="xs" flex="none">
              Suggested
            </Badge>
          )}
        </UnstyledButton>
      ))}
    </div>
  );
}
