import type { Ask } from "../../api/types";

/** The answers that all of these accept, or `null` if they accept any text. */
export function sharedOptions(asks: Pick<Ask, "options">[]): string[] | null {
  const [first, ...rest] = asks.map(({ options }) => options).filter(({ length }) => length > 0);
  return first ? first.filter((option) => rest.every((options) => options.includes(option))) : null;
}
