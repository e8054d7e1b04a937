import { Kbd, Text } from "@mantine/core";
import classes from "./corrections.module.css";
import { SAVING, useLook } from "./marks";
import type { Target } from "./requests";

export type Hint = [keys: string, meaning: string];

export const CORRECTING_KEYS: Hint[] = [
  ["Enter", "or type to correct"],
  ["Space", "confirm"],
  ["Delete", "take back"],
  ["Ctrl D", "repeat"],
  ["Ctrl Z", "undo"],
];

/** One line. The hints that do not fit are left out. */
export function KeyHints({ hints = CORRECTING_KEYS }: { hints?: Hint[] }) {
  return (
    <div className={classes.hints}>
      {hints.map(([keys, meaning]) => (
        <span key={keys}>
          <Kbd size="xs">{keys}</Kbd> {meaning}
        </span>
      ))}
    </div>
  );
}

/** What the mark of the cell under the cursor says, since the keyboard cannot point at it. */
export function MarkNote({ target, stale = false }: { target: Target | undefined; stale?: boolean }) {
  const { look } = useLook(target, stale);
  if (!look || look.words === SAVING) return null;
  return (
    <Text size="xs" pr="xs" truncate title={look.words}>
      {look.words}
    </Text>
  );
}
