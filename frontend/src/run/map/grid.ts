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
