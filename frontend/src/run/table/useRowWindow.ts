import { useElementSize, useMergedRef } from "@mantine/hooks";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef, useState } from "react";
import type { View } from "../view";

export const ROW_HEIGHT = 36;
/** Browsers cap an element's height, so a longer list scrolls in sections of this many rows. */
export const SECTION_SIZE = 200_000;

/** Which of `count` rows are on screen. It scrolls to the view's row whenever that is chosen. */
export function useRowWindow(count: number, view: View) {
  const element = useRef<HTMLDivElement>(null);
  const { ref: measured, height: room } = useElementSize<HTMLDivElement>();
  const [first, setFirst] = useState(0);
  const virtualizer = useVirtualizer({
    count: Math.max(0, Math.min(SECTION_SIZE, count - first)),
    getScrollElement: () => element.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    // The sticky heading takes one row's height.
    scrollMargin: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
  });

  useEffect(() => {
    if (view.row !== undefined && view.row < count) setFirst(view.row - (view.row % SECTION_SIZE));
  }, [view, count]);

  // Also when the room changes, as it does when the map and the failures arrive above the table.
  useEffect(() => {
    const index = (view.row ?? -1) - first;
    if (!room || index < 0 || index >= SECTION_SIZE) return;
    const near = virtualizer.getVirtualItems().some((item) => item.index === index);
    virtualizer.scrollToIndex(index, { align: near ? "auto" : "center" });
  }, [view, first, room, virtualizer]);

  return {
    scroller: useMergedRef(element, measured),
    first,
    positions: virtualizer.getVirtualItems().map(({ index }) => first + index),
    height: virtualizer.getTotalSize(),
    showSection(offset: number): void {
      setFirst(offset);
      virtualizer.scrollToOffset(0);
    },
  };
}
