import type { ItemMap } from "../../api/types";
import { STATES, type State } from "../../execution/view";
import { formatCount } from "../../ui/format";
import { STATUSES } from "../../ui/StatusBadge";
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

export type Shade = State | "partial";
const SHADES = STATES.flatMap((state): Shade[] => (state === "succeeded" ? [state, "partial"] : [state]));

export interface Square {
  /** The state of most of its items. */
  ground: Shade;
  /** The state that most needs attention, and the share of its items that are in it. */
  urgent: Shade;
  share: number;
}

const BY_LETTER = new Map(STATES.map((state) => [state.charAt(0), state]));

/** Of a shared square. The server counts the partly done items among those that succeeded. */
function countIn({ tallies, partly_done }: ItemMap, square: number, shade: Shade): number {
  const inPart = partly_done?.[square] ?? 0;
  if (shade === "partial") return inPart;
  return (tallies?.[shade]?.[square] ?? 0) - (shade === "succeeded" ? inPart : 0);
}

export function squareOf(map: ItemMap, square: number): Square {
  const state = BY_LETTER.get(map.cells.charAt(square)) ?? "queued";
  const urgent = state === "succeeded" && map.partly_done?.[square] ? "partial" : state;
  if (!map.tallies) return { ground: urgent, urgent, share: 1 };
  const count = (shade: Shade) => countIn(map, square, shade);
  return {
    ground: SHADES.reduce((most, shade) => (count(shade) > count(most) ? shade : most), urgent),
    urgent,
    share: count(urgent) / SHADES.reduce((sum, shade) => sum + count(shade), 0),
  };
}

/** The row that a click on the square opens. */
export function positionOf({ positions }: ItemMap, square: number): number {
  return positions?.[square] ?? square;
}

/** "Item 12: failed", or "Items 29–56: 26 done, 2 failed". */
export function describeSquare(map: ItemMap, square: number, ended: boolean, atProvider = false): string {
  const { size, tallies, counts, indexes } = map;
  const label = (shade: Shade) =>
    (shade === "partial" ? STATUSES.partial.label : stateLabel(shade, ended, atProvider)).toLowerCase();
  const number = (position: number) => formatCount((indexes?.[position] ?? position) + 1);
  const first = number(square * size);
  if (!tallies) return `Item ${first}: ${label(squareOf(map, square).urgent)}`;
  const parts = SHADES.flatMap((shade) => {
    const count = countIn(map, square, shade);
    return count ? `${formatCount(count)} ${label(shade)}` : [];
  });
  return `Items ${first}–${number(Math.min(counts.total, (square + 1) * size) - 1)}: ${parts.join(", ")}`;
}
