import type { ItemMap } from "../../api/types";
import { cornerOf, type Grid, type Shade, squareOf } from "./grid";

const PALETTES: Record<"light" | "dark", Record<Shade | "chosen" | "at_provider", string>> = {
  light: {
    succeeded: "#5fca8f",
    partial: "#e8590c",
    failed: "#d92d20",
    running: "#3b6cf6",
    waiting: "#f5a00b",
    at_provider: "#a9dcec",
    queued: "#e6e9ef",
    chosen: "#1a1f2e",
  },
  dark: {
    succeeded: "#2f9e64",
    partial: "#ff922b",
    failed: "#ff6b6b",
    running: "#6b93ff",
    waiting: "#f5b93b",
    at_provider: "#2b6478",
    queued: "#2e3442",
    chosen: "#ffffff",
  },
};

/** Of a dot on a shared square, so that one failure among a thousand items can be seen. */
const SMALLEST_DOT = 2;

interface Picture {
  map: ItemMap;
  grid: Grid;
  width: number;
  scheme: "light" | "dark";
  atProvider: boolean;
  chosen: number | undefined;
}

export function drawMap(
  canvas: HTMLCanvasElement,
  { map, grid, width, scheme, atProvider, chosen }: Picture,
): void {
  const context = canvas.getContext("2d");
  if (!context) return;
  const scale = window.devicePixelRatio;
  canvas.width = width * scale;
  canvas.height = grid.rows * grid.pitch * scale;
  context.scale(scale, scale);
  const size = grid.pitch - (grid.pitch > 10 ? 2 : 1);
  const palette = PALETTES[scheme];

  const paint = (square: number, state: Shade, side: number) => {
    const { x, y } = cornerOf(grid, square);
    const inset = (size - side) / 2;
    context.fillStyle = palette[state === "waiting" && atProvider ? "at_provider" : state];
    if (state === "partial") {
      // A triangle, as on its badge, since orange is near both the red of failed and the yellow of waiting.
      context.beginPath();
      context.moveTo(x + size / 2, y + inset);
      context.lineTo(x + inset + side, y + inset + side);
      context.lineTo(x + inset, y + inset + side);
      return context.fill();
    }
    // Failures are round, for those who cannot tell red from green. Other small squares are not worth rounding.
    if (state !== "failed" && size < 6) return context.fillRect(x + inset, y + inset, side, side);
    context.beginPath();
    context.roundRect(x + inset, y + inset, side, side, state === "failed" ? side / 2 : side / 5);
    context.fill();
  };

  for (let square = 0; square < grid.squares; square++) {
    const { ground, urgent, share } = squareOf(map, square);
    paint(square, ground, size);
    if (urgent !== ground) paint(square, urgent, Math.max(SMALLEST_DOT, size * Math.sqrt(share)));
  }
  if (chosen !== undefined) {
    const { x, y } = cornerOf(grid, Math.floor(chosen / map.size));
    context.strokeStyle = palette.chosen;
    context.lineWidth = 1.5;
    context.beginPath();
    context.roundRect(x, y, size, size, size / 5);
    context.stroke();
  }
}
