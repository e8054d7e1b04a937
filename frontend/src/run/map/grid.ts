import type { ItemMap } from "../../api/types";
import { STATES, type State } from "../../execution/view";
import { formatCount } from "../../ui/format";
import { stateLabel } from "../table/filters";

/** Squares fill column by column, so that the map also reads as a progress bar. */
export interface Grid {
  /** Pixels from one square to the next. */
  pitch: number;
  rows: number;
  squares: number;
}

const MAX_HEIGHT = 70;
const PITCHES = [20, 14, 10, 7];
const SMALLEST_PITCH = 5;

const columnsAt = (width: number, pitch: number) => Math.max(1, Math.floor(width / pitch));

/** How many squares fit. More items than that share them. */
export function roomFor(width: number, pitch = SMALLEST_PITCH): number {
  return columnsAt(width, pitch) * Math.floor(MAX_HEIGHT / pitch);
}

/** The largest squares that fit. */
export function layOutGrid(squares: number, width: number): Grid {
  const pitch = PITCHES.find((candidate) => roomFor(width, candidate) >= squares) ?? SMALLEST_PITCH;
  const rows = Math.ceil(Math.min(squares, roomFor(width)) / columnsAt(width, pitch));
  return { pitch, rows: Math.max(1, rows), squares };
}

export function cornerOf({ pitch, rows }: Grid, square: number): { x: number; y: number } {
  return { x: Math.floor(square / rows) * pitch, y: (square % rows) * pitch };
}

export function squareAt({ pitch, rows, squares }: Grid, x: number, y: number): number | null {
  const row = Math.floor(y / pitch);
  const square = Math.floor(x / pitch) * rows + row;
  return x >= 0 && row >= 0 && row < rows && square < squares ? square : null;
}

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
  const { size, tallies, counts, indexes } = map;
  const label = (state: State) => stateLabel(state, ended).toLowerCase();
  const number = (position: number) => formatCount((indexes?.[position] ?? position) + 1);
  const first = number(square * size);
  if (!tallies) return `Item ${first}: ${label(squareOf(map, square).urgent)}`;
  const parts = STATES.flatMap((state) => {
    const count = tallies[state]?.[square];
    return count ? `${formatCount(count)} ${label(state)}` : [];
  });
  return `Items ${first}–${number(Math.min(counts.total, (square + 1) * size) - 1)}: ${parts.join(", ")}`;
}
