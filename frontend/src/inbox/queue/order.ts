import type { Ask } from "../../api/types";

type Placed = Pick<Ask, "id" | "created_at">;

/** The questions on either side of `shown`, which may itself have left the list since it came up. */
export function around<T extends Placed>(asks: T[], shown: Placed): { before: T[]; after: T[] } {
  const index = asks.findIndex(({ id }) => id === shown.id);
  if (index >= 0) return { before: asks.slice(0, index), after: asks.slice(index + 1) };
  const isOlder = ({ created_at }: Placed) => Date.parse(created_at) < Date.parse(shown.created_at);
  return { before: asks.filter(isOlder), after: asks.filter((ask) => !isOlder(ask)) };
}

/** What to show once `answered` are gone: the same question, the next, or else the oldest passed over. */
export function following<T extends Placed>(asks: T[], shown: T, answered: Ask["id"][]): T | undefined {
  const { before, after } = around(asks, shown);
  return [shown, ...after, ...before].find(({ id }) => !answered.includes(id));
}
