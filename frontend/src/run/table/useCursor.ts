import { useCallbackRef, useDebouncedCallback } from "@mantine/hooks";
import {
  type KeyboardEvent,
  type MouseEvent,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import type { TableRow } from "../../api/types";
import { newEntry } from "../../corrections/entry";
import type { Target } from "../../corrections/requests";
import { draftOf } from "../../corrections/saving";
import { useCorrecting, type Wanted } from "../../corrections/useCorrecting";
import { notifyError } from "../../ui/ErrorNotice";
import { useView } from "../useView";
import type { Column } from "./columns";
import { hasAnswer, targetOf } from "./targets";
import { ROW_HEIGHT, type useRowWindow } from "./useRowWindow";
import type { Ticks } from "./useTicks";

/** The key of the column of the items' numbers. */
export const NUMBERS = "index";
/** The drawer covers the last columns, so on a cell that can be corrected it waits for a second click. */
const DOUBLE_CLICK_MS = 350;

/** The server cuts a cell's text a little beyond this. */
const MAYBE_CUT = 290;

/** The keys of the result that is scored, and of the column with the expected answers. */
export interface Scoring {
  result: string | null;
  expected: string | null;
}

export interface Cursor {
  row: number;
  column: string;
}

interface Table {
  run: string;
  loop: string;
  /** Changes with the filter and the sort. */
  asked: string;
  count: number | undefined;
  columns: Column[];
  /** Those in which this person can correct. */
  editable: Column[];
  /** The cursor begins in the result that is scored. */
  scoring: Scoring | undefined;
  rowWindow: ReturnType<typeof useRowWindow>;
  /** A promise, if its page is still to come. */
  rowAt: (position: number) => TableRow | Promise<TableRow>;
  /** None for a viewer. */
  ticks: Ticks | undefined;
  onEdit: () => void;
}

/** Scrolls sideways to a column, clear of the numbers, which stay in place. */
function revealColumn(scroller: HTMLElement | null, column: string): void {
  const headings = [...(scroller?.querySelectorAll("th") ?? [])];
  const [numbers, heading] = [headings[0], headings.find(({ dataset }) => dataset.column === column)];
  if (!scroller || !numbers || !heading || heading === numbers) return;
  const { left, right } = heading.getBoundingClientRect();
  const beyond = right - scroller.getBoundingClientRect().left - scroller.clientWidth;
  scroller.scrollLeft += Math.min(Math.max(0, beyond), left - numbers.getBoundingClientRect().right);
}

/** The table's cursor, and what the keys and the mouse do with it. An open drawer and the cursor follow each other. */
export function useCursor(table: Table) {
  const { count = 0, columns, editable, rowWindow, rowAt, ticks } = table;
  const { scroller } = rowWindow;
  const [view, setView] = useView();
  const [placed, setPlaced] = useState<Cursor & { asked: string; byKey: boolean }>();
  const keys = [NUMBERS, ...columns.map(({ key }) => key)];
  const usual = (editable.find(({ key }) => key === table.scoring?.result) ?? editable[0])?.key ?? NUMBERS;
  const column = placed && keys.includes(placed.column) ? placed.column : usual;
  const cursor =
    placed?.asked === table.asked && count > 0 ? { row: Math.min(placed.row, count - 1), column } : undefined;

  function withRow(position: number, act: (row: TableRow) => void): void {
    const row = rowAt(position);
    if (row instanceof Promise) row.then(act, notifyError);
    else act(row);
  }

  // The address changes a moment after the cursor, which by then may have gone on, and must not be pulled back.
  const led = useRef({ latest: -1, rows: new Set<number>() });
  const showInDrawer = useCallbackRef(({ iteration }: TableRow, row: number) => {
    if (row !== led.current.latest) return;
    led.current.rows.add(row);
    setView({ ...view, item: iteration, row });
  });
  function open(position: number): void {
    led.current.latest = position;
    withRow(position, (row) => showInDrawer(row, position));
  }
  const openLater = useDebouncedCallback(open, DOUBLE_CLICK_MS);
  const followDrawer = useEffectEvent((row: number | undefined) => {
    if (row === undefined) return;
    if (!led.current.rows.has(row))
      setPlaced({ row, column: placed?.column ?? NUMBERS, asked: table.asked, byKey: false });
    else if (row === led.current.latest) led.current.rows.clear();
  });
  useLayoutEffect(() => followDrawer(view.row), [view]);

  function place(row: number, key: string, byKey: boolean): number {
    const reached = Math.min(Math.max(0, row), count - 1);
    openLater.cancel();
    setPlaced({ row: reached, column: key, asked: table.asked, byKey });
    return reached;
  }

  function goTo(row: number, right = 0, opens = false): number {
    const key = keys[Math.min(Math.max(0, keys.indexOf(column) + right), keys.length - 1)] ?? NUMBERS;
    const reached = place(row, key, true);
    rowWindow.reveal(reached, true);
    revealColumn(scroller.current, key);
    if (view.item ? reached !== cursor?.row : opens) open(reached);
    return reached;
  }

  const correcting = useCorrecting({
    anchor: () => scroller.current?.querySelector("td[data-cursor]"),
    onMove: (down, right) => cursor && (down || right) && goTo(cursor.row + down, right),
    onOpen() {
      openLater.cancel();
      table.onEdit();
    },
  });

  /** None where the keys of correcting do not apply. */
  function targetAt({
    row: position,
    column: key,
  }: Cursor): { wanted: Wanted; isAnswered: boolean } | undefined {
    const shown = editable.find((each) => each.key === key);
    const node = shown?.node?.id;
    if (!shown || !node) return undefined;
    const row = rowAt(position);
    const of = (found: TableRow) => targetOf(table.run, table.loop, found, node, shown);
    return row instanceof Promise
      ? { wanted: row.then(of), isAnswered: true }
      : { wanted: of(row), isAnswered: hasAnswer(row, node) };
  }

  /** None if the table does not have the whole of it. */
  function textAt(position: number, key: string): string | undefined {
    const row = rowAt(position);
    const text = row instanceof Promise ? undefined : row.cells[key];
    return text !== undefined && text.length < MAYBE_CUT ? text : undefined;
  }

  function copy({ row, column: key }: Cursor): void {
    const wanted = targetAt({ row, column: key })?.wanted;
    // The cell shows a change before its row has it.
    const draft = wanted && !(wanted instanceof Promise) ? draftOf(wanted) : undefined;
    const text = draft?.text ?? textAt(row, key);
    if (text !== undefined) navigator.clipboard?.writeText(text).catch(notifyError);
    else notifyError(new Error("The table does not have this cell's whole text. Copy it from the drawer."));
  }

  function correctsBy(event: KeyboardEvent, at: Cursor): boolean {
    const found = editable.length && !/^(Arrow|Page|Home|End)/.test(event.key) && targetAt(at);
    if (!found || (!found.isAnswered && ["Enter", " "].includes(event.key))) return false;
    const { key } = event;
    const wasInSight = rowWindow.shows(at.row);
    if (key.length === 1 || ["Enter", "F2", "Delete", "Backspace"].includes(key)) {
      flushSync(() => rowWindow.reveal(at.row, true));
      revealColumn(scroller.current, at.column);
    }
    // The wheel has left the cursor behind. One key must not change a row that nobody is looking at.
    if (!wasInSight && [" ", "Delete", "Backspace"].includes(key)) {
      event.preventDefault();
      return true;
    }
    if (key === "=" && at.column === table.scoring?.result && table.scoring.expected) {
      event.preventDefault();
      correcting.edit(found.wanted, { ...newEntry(), fromExpected: true });
      return true;
    }
    // A document beside the table has letters for keys of its own.
    return correcting.onKeyDown(event, found.wanted, !document.querySelector("aside[data-wide]"));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, shiftKey } = event;
    const isOwn = event.target === event.currentTarget;
    const isCommand = event.ctrlKey || event.metaKey;
    if (count === 0 || (isOwn && cursor && correctsBy(event, cursor)) || event.altKey) return;
    const from = cursor?.row ?? rowWindow.firstInView();
    const step = cursor ? 1 : 0;
    const page = Math.max(1, Math.floor(rowWindow.screen / ROW_HEIGHT) - 1);
    const ends = { Home: 0, End: count - 1, ...(isCommand && { ArrowUp: 0, ArrowDown: count - 1 }) };
    const to = {
      ArrowUp: from - step,
      ArrowDown: from + step,
      PageUp: from - page,
      PageDown: from + page,
      ...ends,
    }[key];
    const isArrow = key === "ArrowUp" || key === "ArrowDown";
    // The drawer's own arrows pass over the other lines of its item.
    if (isArrow && view.item && view.unnest) return;
    if (to !== undefined) {
      const reached = goTo(to, 0, isArrow && !shiftKey && column === NUMBERS);
      if (shiftKey && ticks && isArrow && !isCommand)
        for (const each of [from, reached]) withRow(each, ({ iteration }) => ticks.add(iteration));
      else if (shiftKey) ticks?.setRange(from, reached);
    } else if (key === "ArrowLeft" || key === "ArrowRight") goTo(from, key === "ArrowLeft" ? -step : step);
    else if (!isOwn) return;
    else if (key === "Enter") open(goTo(from));
    else if (key === " " && shiftKey && ticks)
      withRow(goTo(from), ({ iteration }) => ticks.toggle(iteration, from, false));
    else if (key === " " && cursor && editable.some((each) => each.key === column)) goTo(from + 1);
    else if (key.toLowerCase() === "a" && isCommand && ticks) ticks.setRange(0, count - 1);
    else if (
      key.toLowerCase() === "c" &&
      isCommand &&
      cursor &&
      column !== NUMBERS &&
      getSelection()?.isCollapsed
    )
      copy(cursor);
    else if (key === "Escape" && !view.item && ticks?.ticked.size) ticks.clear();
    else return;
    scroller.current?.focus({ preventScroll: true });
    event.preventDefault();
    // The drawer may open before this event reaches the document, and would take it as a key of its own.
    event.stopPropagation();
  }

  const onRowClick = useCallbackRef((event: MouseEvent, position: number) => {
    const key = (event.target as Element).closest("td")?.dataset.column ?? NUMBERS;
    const found = targetAt({ row: position, column: key });
    scroller.current?.focus({ preventScroll: true });
    flushSync(() => place(position, key, false));
    if (!found?.isAnswered) open(position);
    else if (event.detail === 2) correcting.edit(found.wanted);
    else if (view.item) open(position);
    else openLater(position);
  });
  /** A cell's own buttons leave the drawer as it is. */
  const onCellButton = useCallbackRef((position: number, key: string, toEdit?: Target) => {
    scroller.current?.focus({ preventScroll: true });
    flushSync(() => place(position, key, false));
    if (view.item) open(position);
    if (toEdit) correcting.edit(toEdit);
  });

  return {
    cursor,
    byKey: Boolean(placed?.byKey),
    editor: correcting.editor,
    begin: () => count && goTo(cursor?.row ?? rowWindow.firstInView()),
    onKeyDown,
    onRowClick,
    onCellButton,
  };
}
