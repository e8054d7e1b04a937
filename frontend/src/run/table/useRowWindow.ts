import { useDebouncedCallback, useThrottledValue } from "@mantine/hooks";
import { useQueries, useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { TableQuery } from "../../api/runs";
import type { TablePage, TableRow } from "../../api/types";
import { PAGE_SIZE, pageQuery } from "../../execution/queries";
import { type Place, placeAt, scrolled, TALLEST } from "./scrolling";

export const ROW_HEIGHT = 36;
const OVERSCAN = 6;
const AT_REST_MS = 150;

/** Which of `count` rows are on screen, under a sticky heading of one row's height. */
export function useRowWindow(count: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const place = useRef<Place>({ top: 0, scrollTop: 0 });
  const [screen, setScreen] = useState(0);
  const [first, setFirst] = useState(0);
  const [shift, setShift] = useState(0);
  const extent = { list: count * ROW_HEIGHT, screen };

  function show(next: Place): void {
    place.current = next;
    setFirst(Math.floor(next.top / ROW_HEIGHT));
    setShift(next.top - next.scrollTop);
  }

  function goTo(top: number): void {
    const next = placeAt(top, extent);
    show(next);
    scroller.current?.scrollTo({ top: next.scrollTop });
  }

  // Moving pixel for pixel takes the scrollbar off its scale. The rows must move with it in the same frame.
  const fixScrollbar = useDebouncedCallback(() => flushSync(() => goTo(place.current.top)), AT_REST_MS);

  function onScroll(): void {
    const scrollTop = scroller.current?.scrollTop ?? 0;
    flushSync(() => show(scrolled(place.current, scrollTop, extent)));
    if (extent.list > TALLEST) fixScrollbar();
  }

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const measure = () => setScreen(Math.max(0, element.clientHeight - ROW_HEIGHT));
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const stayInside = useEffectEvent((list: number) => place.current.top > list - screen && goTo(list));
  useEffect(() => void stayInside(extent.list), [extent.list]);

  const from = Math.max(0, first - OVERSCAN);
  const to = Math.min(count, first + Math.ceil(screen / ROW_HEIGHT) + 1 + OVERSCAN);
  return {
    scroller,
    onScroll,
    screen,
    first,
    /** The first row that is wholly on screen. */
    firstInView: () => Math.ceil(place.current.top / ROW_HEIGHT),
    shows: (position: number) =>
      (position + 1) * ROW_HEIGHT > place.current.top && position * ROW_HEIGHT < place.current.top + screen,
    positions: Array.from({ length: Math.max(0, to - from) }, (_, index) => from + index),
    height: Math.min(extent.list, TALLEST),
    topOf: (position: number) => position * ROW_HEIGHT - shift,
    toStart: () => goTo(0),
    /** A row that is near slides in at the edge. A far one comes to the middle. `withNext` shows the next one too. */
    reveal(position: number, withNext = false): void {
      const [top, row] = [place.current.top, position * ROW_HEIGHT];
      const nearest = Math.min(Math.max(top, row + ROW_HEIGHT * (withNext ? 2 : 1) - screen), row);
      if (nearest !== top) goTo(Math.abs(nearest - top) > screen ? row - (screen - ROW_HEIGHT) / 2 : nearest);
    },
  };
}

/** A drag of the scrollbar passes hundreds of pages that nobody will read. */
const FETCH_EVERY_MS = 100;

const pageOf = (position: number) => Math.floor(position / PAGE_SIZE);

/** Fetches the pages that hold these positions, or the first page if there are none. */
export function useRows(runId: string, query: TableQuery, positions: number[]) {
  const queryClient = useQueryClient();
  const wanted = [...new Set(positions.map(pageOf))].join() || "0";
  const numbers = useThrottledValue(wanted, FETCH_EVERY_MS).split(",").map(Number);
  const results = useQueries({
    queries: numbers.map((number) => pageQuery(runId, query, number * PAGE_SIZE)),
  });
  const [latest] = results.toSorted((a, b) => b.dataUpdatedAt - a.dataUpdatedAt);
  return {
    pages: results.flatMap(({ data }) => data ?? []),
    rows: positions.map(
      (position) => results[numbers.indexOf(pageOf(position))]?.data?.results[position % PAGE_SIZE],
    ),
    /** A promise, if its page is still to come. */
    rowAt(position: number): TableRow | Promise<TableRow> {
      const options = pageQuery(runId, query, position);
      function rowIn({ results: rows }: TablePage): TableRow {
        const row = rows[position % PAGE_SIZE];
        if (!row) throw new Error("That row has left the table.");
        return row;
      }
      const row = queryClient.getQueryData(options.queryKey)?.results[position % PAGE_SIZE];
      return row ?? queryClient.ensureQueryData(options).then(rowIn);
    },
    count: latest?.data?.count,
    failed: results.find((page) => page.isLoadingError),
  };
}
