import { ActionIcon } from "@mantine/core";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { formatCount } from "../ui/format";
import classes from "./ItemStepper.module.css";

const MOST_ITEMS = 1_000_000;

type Props = {
  noun?: string;
  /** Ends its labels, to tell it from the others on the page. */
  where?: string;
  index: number;
  total: number | null;
  /** The items of a sample, ascending. The arrows go from one of them to the next. */
  stops?: number[];
  onChoose: (index: number) => void;
};

/** "‹ item 2 of 3,080 ›", whose number can be typed. */
export function ItemStepper({ noun = "item", where = "", index, total, stops, onChoose }: Props) {
  const [typed, setTyped] = useState<string>();
  const last = Math.min(total ?? MOST_ITEMS, MOST_ITEMS) - 1;
  const choose = (wanted: number) => onChoose(Math.max(0, Math.min(wanted, last)));
  const next = (by: number) => {
    if (!stops?.length || by === 0) return index + by;
    return (by < 0 ? stops.findLast((stop) => stop < index) : stops.find((stop) => stop > index)) ?? index;
  };
  const label = (words: string) => `${words} ${where}`.trim();
  const text = typed ?? formatCount(index + 1);
  const step = (by: number, words: string, isAtEnd: boolean) => (
    // Not `disabled`, which would drop the focus on reaching the end.
    <ActionIcon
      variant="subtle"
      color="gray"
      size={22}
      aria-label={label(words)}
      aria-disabled={isAtEnd}
      className={classes.arrow}
      onClick={() => choose(next(by))}
    >
      {by < 0 ? <ChevronLeft size={15} /> : <ChevronRight size={15} />}
    </ActionIcon>
  );
  if (total === 0) return <span className={classes.stepper}>no items</span>;
  return (
    <span className={classes.stepper}>
      {step(-1, `Previous ${noun}`, index <= (stops?.[0] ?? 0))}
      {noun}
      <input
        aria-label={label(`Number of the ${noun}`)}
        inputMode="numeric"
        style={{ width: `calc(${Math.max(1, text.length)}ch + 12px)` }}
        value={text}
        onFocus={({ target }) => target.select()}
        onBlur={() => setTyped(undefined)}
        onChange={({ target }) => {
          const digits = target.value.replace(/\D/g, "").slice(0, 7);
          setTyped(digits);
          if (digits) choose(Number(digits) - 1);
        }}
        onKeyDown={(event) => {
          const by = { ArrowUp: 1, ArrowDown: -1, Enter: 0 }[event.key];
          if (by === undefined) return;
          event.preventDefault();
          setTyped(undefined);
          choose(next(by));
        }}
      />
      {total !== null && index < total && `of ${formatCount(total)}`}
      {step(1, `Next ${noun}`, index >= (stops?.at(-1) ?? last))}
    </span>
  );
}
