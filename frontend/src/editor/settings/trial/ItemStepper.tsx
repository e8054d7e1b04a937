import { ActionIcon } from "@mantine/core";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { formatCount } from "../../../ui/format";
import classes from "./trial.module.css";

const MOST_ITEMS = 1_000_000;

type Props = {
  /** The loop's title, where there are several. */
  of?: string;
  index: number;
  total: number | null;
  onChoose: (index: number) => void;
};

/** "‹ item 2 of 3,080 ›", whose number can be typed. */
export function ItemStepper({ of, index, total, onChoose }: Props) {
  const [typed, setTyped] = useState<string>();
  const last = Math.min(total ?? MOST_ITEMS, MOST_ITEMS) - 1;
  const choose = (wanted: number) => onChoose(Math.max(0, Math.min(wanted, last)));
  const label = (words: string) => (of ? `${words} of ${of}` : words);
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
      onClick={() => choose(index + by)}
    >
      {by < 0 ? <ChevronLeft size={15} /> : <ChevronRight size={15} />}
    </ActionIcon>
  );
  if (total === 0) return <span className={classes.stepper}>no items</span>;
  return (
    <span className={classes.stepper}>
      {step(-1, "Previous item", index <= 0)}
      item
      <input
        aria-label={label("Item number")}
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
          choose(index + by);
        }}
      />
      {total !== null && `of ${formatCount(total)}`}
      {step(1, "Next item", index >= last)}
    </span>
  );
}
