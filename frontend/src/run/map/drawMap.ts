import { LETTERS } from "./cells";
import { cornerOf, type Grid, itemOfSquare } from "./grid";

const PALETTES: Record<"light" | "dark", Record<string, string>> = {
  light: { s: "#5fca8f", f: "#d92d20", r: "#3b6cf6", w: "#f5a00b", q: "#e6e9ef", chosen: "#1a1f2e" },
  dark: { s: "#2f9e64", f: "#ff6b6b", r: "#6b93ff", w: "#f5b93b", q: "#2e3442", chosen: "#ffffff" },
};

interface Picture {
  cells: string;
  grid: Grid;
  width: number;
  scheme: "light" | "dark";
  chosen: number | undefined;
}

export function drawMap(canvas: HTMLCanvasElement, { cells, grid, width, scheme, chosen }: Picture): void {
  const context = canvas.getContext("2d");
  if (!context) return;
  const scale = window.devicePixelRatio;
  canvas.width = width * scale;
  canvas.height = grid.rows * grid.pitch * scale;
  context.scale(scale, scale);
  const size = grid.pitch - (grid.pitch > 10 ? 2 : 1);
  const palette = PALETTES[scheme];

  for (let square = 0; square < grid.squares; square++) {
    const letter = cells.charAt(itemOfSquare(cells, grid, square));
    const { x, y } = cornerOf(grid, square);
    context.fillStyle = palette[letter] ?? "";
    context.beginPath();
    // Failures are round, for those who cannot tell red from green.
    context.roundRect(x, y, size, size, letter === LETTERS.failed ? size / 2 : size / 5);
    context.fill();
  }
  if (chosen !== undefined) {
    const { x, y } = cornerOf(grid, Math.floor(chosen / grid.itemsPerSquare));
    context.strokeStyle = palette.chosen ?? "";
    context.lineWidth = 1.5;
    context.beginPath();
    context.roundRect(x + 0.5, y + 0.5, size - 1, size - 1, size / 5);
    context.stroke();
  }
}
