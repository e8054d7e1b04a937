/** Squares fill column by column, so that the map also reads as a progress bar. */
export interface Grid {
  /** Pixels from one square to the next. */
  pitch: number;
  rows: number;
  squares: number;
  itemsPerSquare: number;
}

const MAX_HEIGHT = 70;
const PITCHES = [20, 14, 10, 7];
const SMALLEST_PITCH = 5;

/** The largest squares that give each item its own; past the smallest, items share. */
export function layOutGrid(items: number, width: number): Grid {
  const columnsAt = (pitch: number) => Math.max(1, Math.floor(width / pitch));
  const capacityAt = (pitch: number) => columnsAt(pitch) * Math.floor(MAX_HEIGHT / pitch);
  const pitch = PITCHES.find((candidate) => capacityAt(candidate) >= items) ?? SMALLEST_PITCH;
  const itemsPerSquare = Math.max(1, Math.ceil(items / capacityAt(pitch)));
  const squares = Math.ceil(items / itemsPerSquare);
  return { pitch, rows: Math.max(1, Math.ceil(squares / columnsAt(pitch))), squares, itemsPerSquare };
}

// One failure must show among a thousand successes, and a square is done only when all its items are.
const URGENCY = "fwrqs";

/** The item whose state a square shows, and which a click on it opens. */
export function itemOfSquare(cells: string, { itemsPerSquare }: Grid, square: number): number {
  const first = square * itemsPerSquare;
  const shared = cells.slice(first, first + itemsPerSquare);
  for (const letter of URGENCY) {
    const found = shared.indexOf(letter);
    if (found >= 0) return first + found;
  }
  return first;
}

export function cornerOf({ pitch, rows }: Grid, square: number): { x: number; y: number } {
  return { x: Math.floor(square / rows) * pitch, y: (square % rows) * pitch };
}

export function squareAt({ pitch, rows, squares }: Grid, x: number, y: number): number | null {
  const row = Math.floor(y / pitch);
  const square = Math.floor(x / pitch) * rows + row;
  return x >= 0 && row >= 0 && row < rows && square < squares ? square : null;
}
