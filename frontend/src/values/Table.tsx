// biome-ignore-all lint/suspicious/noArrayIndexKey: a row is nothing but its place in the list
import { Group, Text, TextInput } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { isNumber } from "../api/json";
import type { Key, Place, Sheet } from "../api/values";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatCount, formatPlural } from "../ui/format";
import { Loading } from "../ui/Loading";
import { Pager } from "../ui/Pager";
import { StatusBadge } from "../ui/StatusBadge";
import { type Column, cellOf, columnsOf } from "./columns";
import { Downloads, type InDownload } from "./Downloads";
import { Excerpt } from "./parts";
import { PAGE_ROWS, valueQuery } from "./queries";
import classes from "./Table.module.css";

const MOST_COLUMNS = 200;
const MOST_PAGES_LISTED = 7;

/** A choice of columns, as it applies to one page. */
export interface Arrangement {
  columns: Column[];
  menu: ReactNode;
  inDownload: InDownload;
}

export interface TableProps {
  /** An excerpt's rows are fetched from `place`, a page at a time. */
  list: unknown[] | Excerpt;
  /** Without one, there is no download. */
  place: Place | undefined;
  /** It is what its page is about, and takes the room for that. */
  isMain: boolean;
  /** `path` leads from the list to the cell. */
  renderCell: (value: unknown, path: Key[], title: string) => ReactNode;
}

interface RowsProps extends Pick<TableProps, "renderCell"> {
  rows: unknown[];
  all: Column[];
  /** Of the rows that are not done. */
  endings: NonNullable<Sheet["endings"]>;
  /** The indexes in the list of the first of these rows, and of the one to scroll to. */
  offset: number;
  top: number;
  isNumbered: boolean;
}

const NOT_FAILED = ["partial", "stale", "flagged"] as const;

function Rows({ rows, all, endings, offset, top, isNumbered, renderCell }: RowsProps) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const shown = box.current?.querySelector("tbody")?.rows;
    const [first, wanted] = [shown?.[0], shown?.[top - offset]];
    if (first && wanted) box.current?.scrollTo({ top: wanted.offsetTop - first.offsetTop });
  }, [offset, top]);
  const columns = all.slice(0, MOST_COLUMNS).map((column) => {
    const cells = rows.map((row) => cellOf(row, column));
    return {
      ...column,
      cells,
      numeric: (cells.some(isNumber) && cells.every((cell) => isNumber(cell ?? 0))) || undefined,
    };
  });
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div ref={box} className={classes.rows} tabIndex={0}>
        <table>
          <thead>
            <tr>
              {isNumbered && (
                <th scope="col" data-numeric>
                  #
                </th>
              )}
              {endings.length > 0 && <th scope="col">State</th>}
              {columns.map(({ name, numeric }, at) => (
                <th key={at} scope="col" data-numeric={numeric}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody key={offset}>
            {rows.map((_, index) => {
              const number = formatCount(offset + index + 1);
              const ending = endings.find((each) => each.index === offset + index);
              return (
                <tr key={index}>
                  {isNumbered && (
                    <th scope="row" data-numeric>
                      {number}
                    </th>
                  )}
                  {endings.length > 0 && (
                    <td title={ending?.error ?? undefined} width="1%">
                      <StatusBadge
                        status={
                          !ending
                            ? "succeeded"
                            : (NOT_FAILED.find((each) => each === ending.status) ?? "failed")
                        }
                      />
                    </td>
                  )}
                  {columns.map(({ name, path, cells, numeric }, at) => (
                    <td key={at} data-numeric={numeric}>
                      {cells[index] !== undefined &&
                        renderCell(cells[index], [offset + index, ...path], `${name}, row ${number}`)}
                    </td>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      {all.length > columns.length && (
        <Text size="xs" c="dimmed">
          These are the first {MOST_COLUMNS} columns. A download has them all.
        </Text>
      )}
    </>
  );
}

function GoToRow({ count, onChange }: { count: number; onChange: (index: number) => void }) {
  return (
    <TextInput
      size="xs"
      w={100}
      inputMode="numeric"
      aria-label="Go to row"
      placeholder="Go to row"
      onKeyDown={({ key, currentTarget }) => {
        const row = Math.min(Number(currentTarget.value.replace(/\D/g, "")), count);
        if (key === "Enter" && row > 0) onChange(row - 1);
      }}
    />
  );
}

/** The page of the list that is looked at. With `withSheet` it is the server's, even if the list is all here. */
export function usePages({ list, place }: TableProps, withSheet = false) {
  const isStored = withSheet || list instanceof Excerpt;
  const [top, setTop] = useState(0);
  const offset = top - (top % PAGE_ROWS);
  const stored = useQuery({
    ...valueQuery(place as Place, offset),
    enabled: isStored,
    placeholderData: keepPreviousData,
  });
  const page = isStored
    ? stored.data
    : { value: (list as unknown[]).slice(offset, offset + PAGE_ROWS), offset, sheet: undefined };
  return { top, setTop, offset, stored, page };
}

interface PagesProps extends TableProps {
  pages: ReturnType<typeof usePages>;
  arrangement?: Arrangement;
}

export function Pages({ list, place, isMain, renderCell, pages, arrangement }: PagesProps) {
  const { top, setTop, offset, stored, page } = pages;
  const isPaged = list.length > PAGE_ROWS;
  return (
    <div className={classes.table} data-main={isMain || undefined} aria-busy={stored.isFetching}>
      {(place || isPaged) && (
        <Group gap="xs" justify="space-between">
          <Text size={isMain ? "sm" : "xs"} c={isMain ? undefined : "dimmed"}>
            {formatPlural(list.length, "row")}
          </Text>
          <Group gap="xs">
            {arrangement?.menu}
            {place && (
              <Downloads
                place={place}
                count={list.length}
                inDownload={arrangement?.inDownload}
                hasUnchanged={pages.page?.sheet?.has_unchanged}
                {...(isMain ? { size: "xs" } : { size: "compact-xs", variant: "default" })}
              >
                {isMain ? "Download as XLSX" : "XLSX"}
              </Downloads>
            )}
          </Group>
        </Group>
      )}
      {stored.error && <ErrorNotice error={stored.error} onRetry={stored.refetch} />}
      {!page && !stored.error && <Loading />}
      {page && (
        <Rows
          rows={page.value as unknown[]}
          all={arrangement?.columns ?? columnsOf(page.value as unknown[])}
          endings={page.sheet?.endings ?? []}
          offset={page.offset}
          top={top}
          isNumbered={(isPaged || isMain) && place?.part !== "set_aside"}
          renderCell={renderCell}
        />
      )}
      {isPaged && (
        <Group gap="xs" justify="center">
          <Pager count={list.length} size={PAGE_ROWS} offset={offset} onChange={setTop} />
          {list.length > MOST_PAGES_LISTED * PAGE_ROWS && <GoToRow count={list.length} onChange={setTop} />}
        </Group>
      )}
    </div>
  );
}

/** A list with a row for each entry, a page at a time. */
export default function Table(props: TableProps) {
  return <Pages {...props} pages={usePages(props)} />;
}
