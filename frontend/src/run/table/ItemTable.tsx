import { Box, Progress } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import {
  type CSSProperties,
  type KeyboardEvent,
  type ReactNode,
  useEffectEvent,
  useLayoutEffect,
  useState,
} from "react";
import type { ItemQuery } from "../../api/runs";
import type { OutlineNode, Run, TableRow } from "../../api/types";
import { NO_CHOICES, useColumnChoices } from "../../execution/columnChoices";
import { formatPath } from "../../execution/view";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { useChooseItem, useView } from "../useView";
import { type Column, widthOf } from "./columns";
import { withFilter } from "./filters";
import { ColumnFinder, Headings } from "./Headings";
import { ItemRow } from "./ItemRow";
import classes from "./ItemTable.module.css";
import type { TableFacts } from "./Toolbar";
import { useColumns } from "./useColumns";
import { ROW_HEIGHT, useRowWindow } from "./useRowWindow";

interface Props {
  run: Run;
  loop: OutlineNode;
  query: ItemQuery;
  /** How many rows there are, where the run's counts say so. Otherwise the pages do. */
  counted: number | undefined;
  /** Above the table. */
  toolbar: (table: TableFacts) => ReactNode;
  empty: ReactNode;
}

const [STATE_WIDTH, TIME_WIDTH] = [124, 80];
/** A wide column gives way down to this before the table scrolls sideways. */
const SQUEEZED = 176;
/** A socket may follow 16 items, and the drawer needs one. */
const MOST_FOLLOWED = 14;

function layoutOf(columns: Column[], longestNumber: number): CSSProperties {
  const wanted = columns.map(widthOf);
  const least = wanted.map((width) => Math.min(width, SQUEEZED));
  const numberWidth = Math.max(60, 44 + longestNumber * 8);
  const widths = wanted.map((width, index) => `minmax(${least[index]}px, ${width}fr)`).join(" ");
  return {
    "--columns": `${numberWidth}px ${STATE_WIDTH}px ${widths} minmax(${TIME_WIDTH}px, ${widths ? "0" : "1"}fr)`,
    "--row-height": `${ROW_HEIGHT}px`,
    minWidth: least.reduce((sum, width) => sum + width, numberWidth + STATE_WIDTH + TIME_WIDTH),
  } as CSSProperties;
}

export function ItemTable({ run, loop, query, counted, toolbar, empty }: Props) {
  const [view, setView] = useView();
  const chooseItem = useChooseItem(run, loop.id);
  const asked = JSON.stringify(query);
  const [found, setFound] = useState<{ asked: string; count: number }>();
  const count = counted ?? (found?.asked === asked ? found.count : undefined);
  const rowWindow = useRowWindow(count ?? 0);
  const { positions, screen } = rowWindow;
  const { choices, failure } = useColumnChoices(run, loop.id);
  const { fetched, columns, all, lists, leftOut, named, findColumns } = useColumns(
    run,
    query,
    positions,
    failure ? NO_CHOICES : choices,
  );
  if (counted === undefined && fetched.count !== undefined && fetched.count !== count)
    setFound({ asked, count: fetched.count });

  const startAfresh = useEffectEvent((_asked: string) => rowWindow.toStart());
  useLayoutEffect(() => startAfresh(asked), [asked]);
  const reveal = useEffectEvent((row: number | undefined) => row !== undefined && rowWindow.reveal(row));
  // Also when the room changes, as it does when the map and the failures arrive above the table.
  const isReady = screen > 0 && count !== undefined;
  useLayoutEffect(() => void (isReady && screen && reveal(view.row)), [view, screen, isReady]);

  const chooseRow = useCallbackRef(({ iteration }: TableRow, row: number) =>
    setView({ ...view, item: iteration, row }),
  );
  const sortBy = useCallbackRef((sort: string | undefined) => setView(withFilter(view, { sort })));

  // While an item is open, the drawer has the arrow keys wherever the focus is.
  function onKeyDown(event: KeyboardEvent): void {
    const first = rowWindow.firstInView();
    const moves: Record<string, number> = view.item
      ? { Home: 0, End: (count ?? 0) - 1 }
      : { ArrowDown: first, ArrowUp: first, ...(event.target === event.currentTarget && { Enter: first }) };
    const position = moves[event.key];
    if (position === undefined) return;
    event.preventDefault();
    // The drawer opens before this event reaches the document, and would take it as a key of its own.
    event.stopPropagation();
    chooseItem(view, position);
  }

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
            style={layoutOf(columns, longestNumber)}
            aria-label="Items"
            aria-rowcount={count === undefined ? -1 : count + 1}
          >
            <Headings columns={columns} sort={view.sort} onSort={sortBy} />
            <tbody className={classes.body} style={{ height: rowWindow.height }}>
              {positions.map((position, index) => (
                <ItemRow
                  key={position}
                  followIn={followed.includes(position) ? run.id : undefined}
                  row={fetched.rows[index]}
                  columns={columns}
                  position={position}
                  top={rowWindow.topOf(position)}
                  chosen={
                    view.item !== undefined && fetched.rows[index]?.iteration.join() === view.item.join()
                  }
                  search={view.search}
                  onChoose={chooseRow}
                />
              ))}
            </tbody>
          </table>
          {count === 0 && <div className={classes.empty}>{empty}</div>}
        </section>
      </div>
    </>
  );
}
