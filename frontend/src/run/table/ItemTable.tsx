import { Box, Progress } from "@mantine/core";
import { useCallbackRef, useWindowEvent } from "@mantine/hooks";
import { type CSSProperties, type ReactNode, useEffectEvent, useLayoutEffect, useState } from "react";
import type { ItemQuery } from "../../api/runs";
import type { OutlineNode, Run } from "../../api/types";
import { NO_CHOICES, useColumnChoices } from "../../execution/columnChoices";
import { formatPath } from "../../execution/view";
import { isItemAtProvider } from "../../execution/waits";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { useView } from "../useView";
import { type Column, widthOf } from "./columns";
import { withFilter } from "./filters";
import { ColumnFinder, Headings } from "./Headings";
import { ItemRow } from "./ItemRow";
import classes from "./ItemTable.module.css";
import { TableFooter, WholeInput } from "./TableFooter";
import { TickedRows } from "./TickedRows";
import type { TableFacts } from "./Toolbar";
import { useColumns } from "./useColumns";
import { NUMBERS, type Scoring, useCursor } from "./useCursor";
import { useHeldRows } from "./useHeldRows";
import { ROW_HEIGHT, useRowWindow } from "./useRowWindow";
import { useTicks } from "./useTicks";

interface Props {
  run: Run;
  loop: OutlineNode;
  query: ItemQuery;
  /** How many rows there are, where the run's counts say so. Otherwise the pages do. */
  counted: number | undefined;
  scoring: Scoring | undefined;
  /** Above the table. */
  toolbar: (table: TableFacts) => ReactNode;
  empty: ReactNode;
}

const [STATE_WIDTH, TIME_WIDTH, TICK_WIDTH] = [124, 80, 16];
/** A wide column gives way down to this before the table scrolls sideways. */
const SQUEEZED = 176;
/** A socket may follow 16 items, and the drawer needs one. */
const MOST_FOLLOWED = 14;

function layoutOf(columns: Column[], longestNumber: number, hasTicks: boolean): CSSProperties {
  const wanted = columns.map(widthOf);
  const least = wanted.map((width) => Math.min(width, SQUEEZED));
  const numberWidth = Math.max(60, 44 + longestNumber * 8) + (hasTicks ? TICK_WIDTH : 0);
  const widths = wanted.map((width, index) => `minmax(${least[index]}px, ${width}fr)`).join(" ");
  return {
    "--columns": `${numberWidth}px ${STATE_WIDTH}px ${widths} minmax(${TIME_WIDTH}px, ${widths ? "0" : "1"}fr)`,
    "--row-height": `${ROW_HEIGHT}px`,
    minWidth: least.reduce((sum, width) => sum + width, numberWidth + STATE_WIDTH + TIME_WIDTH),
  } as CSSProperties;
}

export function ItemTable({ run, loop, query, counted, scoring, toolbar, empty }: Props) {
  const [view, setView] = useView();
  const asked = JSON.stringify(query);
  const [found, setFound] = useState<{ asked: string; count: number }>();
  const [isHeld, setHeld] = useState(false);
  const onPages = found?.asked === asked ? found.count : undefined;
  const count = isHeld ? (onPages ?? counted) : (counted ?? onPages);
  const rowWindow = useRowWindow(count ?? 0);
  const { positions, screen } = rowWindow;
  const { choices, failure } = useColumnChoices(run, loop.id);
  const { fetched, columns, all, lists, leftOut, named, findColumns } = useColumns(
    run,
    query,
    positions,
    failure ? NO_CHOICES : choices,
  );
  if (fetched.count !== undefined && fetched.count !== onPages) setFound({ asked, count: fetched.count });
  const held = useHeldRows(run.id, query, rowWindow.first);
  if (held.isHeld !== isHeld) setHeld(held.isHeld);

  const ticks = useTicks(run.id, query);
  const correctable = columns.filter((column) => column.correctable && !column.inLine);
  const isCorrectable =
    correctable.length > 0 || columns.some(({ inLine, node }) => inLine && node?.kind === "llm");
  // A line is only a part of an answer, and an item's other cells are repeated, so these go through the drawer.
  const editable = run.can_edit && !query.unnest ? correctable : [];
  const { cursor, byKey, editor, begin, onKeyDown, onRowClick, onCellButton } = useCursor({
    run: run.id,
    loop: loop.id,
    asked,
    count,
    columns,
    editable,
    scoring,
    rowWindow,
    rowAt: fetched.rowAt,
    ticks: run.can_edit ? ticks : undefined,
    onEdit: held.hold,
  });

  const startAfresh = useEffectEvent((_asked: string) => rowWindow.toStart());
  useLayoutEffect(() => startAfresh(asked), [asked]);
  const reveal = useEffectEvent((opened: number | undefined) => {
    const row = byKey ? cursor?.row : opened;
    if (row !== undefined) rowWindow.reveal(row);
  });
  // Also when the room changes, as it does when the map and the failures arrive above the table.
  const isReady = screen > 0 && count !== undefined;
  useLayoutEffect(() => void (isReady && screen && reveal(view.row)), [view, screen, isReady]);

  const sortBy = useCallbackRef((sort: string | undefined) => setView(withFilter(view, { sort })));

  // The page has no other use for it, and it saves a way through the toolbar.
  useWindowEvent("keydown", (event) => {
    const isFree = event.target instanceof Element && event.target.matches("body, button[aria-pressed]");
    if (event.key !== "ArrowDown" || !isFree || view.item || !editable.length) return;
    event.preventDefault();
    rowWindow.scroller.current?.focus();
    begin();
  });
  const tick = useCallbackRef((...given: Parameters<typeof ticks.toggle>) => {
    ticks.toggle(...given);
    onCellButton(given[1], cursor?.column ?? NUMBERS);
  });

  const cursorRow = cursor && fetched.rows[positions.indexOf(cursor.row)];
  const total = run.loops[loop.id]?.total ?? 0;
  const longestNumber = Math.max(
    loop.parent ? 0 : formatPath([total - 1]).length,
    ...fetched.rows.map((row) => (row ? formatPath(row.iteration).length : 0)),
  );
  const followed = positions
    .filter((position, index) => position >= rowWindow.first && fetched.rows[index]?.status === "running")
    .slice(0, MOST_FOLLOWED);
  const failed = fetched.failed ?? failure;
  const isWaiting = count !== 0 && fetched.pages.length === 0 && !fetched.failed;
  return (
    <>
      {toolbar({ found: count, columns: all, lists, isWide: leftOut > 0 || named !== "" })}
      <ColumnFinder
        leftOut={leftOut}
        areDownloaded={!choices?.hide_others}
        named={named}
        onFind={findColumns}
      />
      {failed?.error && (
        <Box px="md" pb="sm">
          <ErrorNotice error={failed.error} onRetry={failed.refetch} />
        </Box>
      )}
      <div className={classes.frame}>
        {isWaiting && (
          <Progress
            className={classes.progress}
            value={100}
            size={2}
            radius={0}
            animated
            aria-label="Finding the rows"
          />
        )}
        <section
          ref={rowWindow.scroller}
          id="item-table"
          className={classes.scroller}
          aria-label="Table of items"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it and moves through its rows
          tabIndex={0}
          onScroll={rowWindow.onScroll}
          onKeyDown={onKeyDown}
        >
          <table
            className={classes.table}
            style={layoutOf(columns, longestNumber, run.can_edit)}
            data-ticks={run.can_edit ? (ticks.ticked.size ? "some" : "none") : undefined}
            aria-label="Items"
            aria-rowcount={count === undefined ? -1 : count + 1}
          >
            <Headings columns={columns} sort={view.sort} onSort={sortBy} />
            <tbody className={classes.body} style={{ height: rowWindow.height }}>
              {positions.map((position, index) => (
                <ItemRow
                  key={position}
                  runId={run.id}
                  loop={loop.id}
                  isFollowed={followed.includes(position)}
                  row={fetched.rows[index]}
                  isAtProvider={isItemAtProvider(run, fetched.rows[index]?.stops ?? [])}
                  columns={columns}
                  position={position}
                  top={rowWindow.topOf(position)}
                  chosen={
                    view.item !== undefined && fetched.rows[index]?.iteration.join() === view.item.join()
                  }
                  search={view.search}
                  cursor={cursor?.row === position ? cursor.column : undefined}
                  isTicked={ticks.ticked.has(`${fetched.rows[index]?.iteration}`)}
                  onClick={onRowClick}
                  onTick={run.can_edit ? tick : undefined}
                  onCellButton={editable.length ? onCellButton : undefined}
                />
              ))}
            </tbody>
          </table>
          {count === 0 && <div className={classes.empty}>{empty}</div>}
        </section>
      </div>
      <WholeInput row={cursorRow} columns={columns} isWanted={byKey && editable.length > 0 && !view.item} />
      <div className={classes.footer} data-shown={isCorrectable || ticks.ticked.size > 0 || undefined}>
        {ticks.ticked.size > 0 ? (
          <TickedRows run={run} loop={loop} columns={correctable} count={count} ticks={ticks} />
        ) : (
          <TableFooter
            run={run.id}
            loop={loop.id}
            row={cursorRow}
            column={columns.find(({ key }) => key === cursor?.column)}
            byKey={byKey}
            editable={editable}
            isCorrectable={isCorrectable}
            canEdit={run.can_edit}
            takesExpected={Boolean(scoring?.expected) && cursor?.column === scoring?.result}
            onRelease={isHeld ? held.release : undefined}
          />
        )}
      </div>
      {editor}
    </>
  );
}
