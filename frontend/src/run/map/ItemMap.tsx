import { useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { type MouseEvent, useEffect, useMemo, useRef, useState } from "react";
import { formatCount, formatPlural } from "../../ui/format";
import { drawMap } from "./drawMap";
import { itemOfSquare, layOutGrid, squareAt } from "./grid";

interface Props {
  cells: string;
  chosen: number | undefined;
  onChoose: (position: number) => void;
}

/** A shortcut for the pointer: the table and its filters reach the same items by keyboard. */
export function ItemMap({ cells, chosen, onChoose }: Props) {
  const { ref: frame, width } = useElementSize();
  const canvas = useRef<HTMLCanvasElement>(null);
  const scheme = useComputedColorScheme();
  const [hovered, setHovered] = useState<number | null>(null);
  const grid = useMemo(() => layOutGrid(cells.length, width), [cells.length, width]);

  useEffect(() => {
    if (canvas.current) drawMap(canvas.current, { cells, grid, width, scheme, chosen });
  }, [cells, grid, width, scheme, chosen]);

  function itemUnder({ nativeEvent }: MouseEvent): number | null {
    const square = squareAt(grid, nativeEvent.offsetX, nativeEvent.offsetY);
    return square === null ? null : itemOfSquare(cells, grid, square);
  }

  const sharing = grid.itemsPerSquare > 1 ? `, ${formatCount(grid.itemsPerSquare)} to a square` : "";
  return (
    <div ref={frame}>
      <canvas
        ref={canvas}
        role="img"
        aria-label={`Map of ${formatPlural(cells.length, "item")}${sharing}`}
        title={hovered === null ? undefined : `Item ${formatCount(hovered + 1)}${sharing}`}
        style={{
          display: "block",
          width: "100%",
          height: grid.rows * grid.pitch,
          cursor: hovered === null ? undefined : "pointer",
        }}
        onMouseMove={(event) => setHovered(itemUnder(event))}
        onClick={(event) => {
          const position = itemUnder(event);
          if (position !== null) onChoose(position);
        }}
      />
    </div>
  );
}
