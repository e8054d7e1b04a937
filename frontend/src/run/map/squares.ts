import type { ItemMap } from "../../api/types";
import { formatCount } from "../../ui/format";
import { stateLabel } from "../table/filters";
import { STATES, type State } from "../view";

export interface Square {
  /** The state of most of its items. */
  ground: State;
  /** The state that most needs attention, and the share of its items that are in it. */
  urgent: State;
  share: number;
}

const BY_LETTER = new Map(STATES.map((state) => [state.charAt(0), state]));

export function squareOf({ cells, tallies }: ItemMap, square: number): Square {
  const urgent = BY_LETTER.get(cells.charAt(square)) ?? "queued";
  if (!tallies) return { ground: urgent, urgent, share: 1 };
  const count = (state: State) => tallies[state]?.[square] ?? 0;
  return {
    ground: STATES.reduce((most, state) => (count(state) > count(most) ? state : most), urgent),
    urgent,
    share: count(urgent) / STATES.reduce((sum, state) => sum + count(state), 0),
  };
}

/** The row that a click on the square opens. */
export function positionOf({ positions }: ItemMap, square: number): number {
  return positions?.[square] ?? square;
}

/** "Item 12: failed", or "Items 29–56: 26 done, 2 failed". */
export function describeSquare(map: ItemMap, square: number, ended: boolean): string {
  const { size, tallies, counts } = map;
  const label = (state: State) => stateLabel(state, ended).toLowerCase();
  const first = formatCount(square * size + 1);
  if (!tallies) return `Item ${first}: ${label(squareOf(map, square).urgent)}`;
  const parts = STATES.flatMap((state) => {
    const count = tallies[state]?.[square];
    return count ? `${formatCount(count)} ${label(state)}` : [];
  });
  return `Items ${first}–${formatCount(Math.min(counts.total, (square + 1) * size))}: ${parts.join(", ")}`;
}
