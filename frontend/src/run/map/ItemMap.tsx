import { Skeleton, Tooltip, useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type MouseEvent, useEffect, useMemo, useRef, useState } from "react";
import type { Pass } from "../../api/runs";
import type { Run } from "../../api/types";
import { hasEnded } from "../../execution/progress";
import { mapQuery } from "../../execution/queries";
import { isAtProvider } from "../../execution/waits";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatCount, formatPlural } from "../../ui/format";
import { drawMap } from "./drawMap";
import { describeSquare, layOutGrid, positionOf, roomFor, squareAt } from "./grid";

interface Props {
  run: Run;
  pass: Pass;
  total: number;
  /** The item's index, which but for a sample is its position among all the items, as given to `onChoose`. */
  chosen: number | undefined;
  onChoose: (position: number) => void;
}

/** A shortcut for the pointer: the table and its filters reach the same items by keyboard. */
export function ItemMap({ run, pass, total, chosen, onChoose }: Props) {
  const { ref: frame, width } = useElementSize();
  const canvas = useRef<HTMLCanvasElement>(null);
  const scheme = useComputedColorScheme();
  const [hovered, setHovered] = useState<number | null>(null);
  const asked = Math.min(total, roomFor(width));
  const query = useQuery({
    ...mapQuery(run.id, pass, asked),
    enabled: width > 0,
    placeholderData: keepPreviousData,
  });
  const map = query.data;
  const atProvider = isAtProvider(run, pass.loop);
  const squares = map?.cells.length ?? Math.ceil(total / Math.ceil(total / asked));
  const grid = useMemo(() => layOutGrid(squares, width), [squares, width]);
  const height = width ? grid.rows * grid.pitch : 0;

  useEffect(() => {
    const position = chosen !== undefined && map?.indexes ? map.indexes.indexOf(chosen) : chosen;
    if (canvas.current && map)
      drawMap(canvas.current, {
        map,
        grid,
        width,
        scheme,
        atProvider,
        chosen: position === -1 ? undefined : position,
      });
  }, [map, grid, width, scheme, atProvider, chosen]);

  const squareUnder = ({ nativeEvent }: MouseEvent) =>
    squareAt(grid, nativeEvent.offsetX, nativeEvent.offsetY);
  const sharing = map && map.size > 1 ? `, ${formatCount(map.size)} to a square` : "";
  return (
    <div ref={frame}>
      {query.isLoadingError && <ErrorNotice error={query.error} onRetry={query.refetch} />}
      {query.isPending && <Skeleton height={height} animate={false} />}
      {map && (
        <Tooltip.Floating
          fz="xs"
          position="top"
          disabled={hovered === null}
          label={hovered !== null && describeSquare(map, hovered, hasEnded(run.status), atProvider)}
        >
          <div>
            <canvas
              ref={canvas}
              role="img"
              aria-label={`Map of ${formatPlural(map.counts.total, "item")}${sharing}`}
              style={{
                display: "block",
                width: "100%",
                height,
                cursor: hovered === null ? undefined : "pointer",
              }}
              onMouseMove={(event) => setHovered(squareUnder(event))}
              onMouseLeave={() => setHovered(null)}
              onClick={(event) => {
                const square = squareUnder(event);
                if (square !== null) onChoose(positionOf(map, square));
              }}
            />
          </div>
        </Tooltip.Floating>
      )}
    </div>
  );
}
