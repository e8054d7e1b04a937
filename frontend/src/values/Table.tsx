// biome-ignore-all lint/suspicious/noArrayIndexKey: a row is nothing but its place in the list
import { Button, Group, Menu, Text, TextInput } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronDown, Download } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { isNumber } from "../api/json";
import { type Key, type Place, valueAddress } from "../api/values";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatCount, formatPlural } from "../ui/format";
import { Loading } from "../ui/Loading";
import { Pager } from "../ui/Pager";
import { cellOf, columnsOf } from "./columns";
import { announce, FORMATS } from "./formats";
import { Excerpt } from "./parts";
import { PAGE_ROWS, valueQuery } from "./queries";
import classes from "./Table.module.css";

const MOST_COLUMNS = 200;
const MOST_PAGES_LISTED = 7;

function Downloads({ place, count, isMain }: { place: Place; count: number; isMain: boolean }) {
  const look = isMain ? { size: "xs" } : { size: "compact-xs", variant: "default" };
  const link = { component: "a", download: true, onClick: () => announce(count) } as const;
  return (
    <Button.Group>
      <Button {...look} {...link} href={valueAddress(place, "xlsx")} leftSection={<Download size={13} />}>
        {isMain ? "Download as XLSX" : "XLSX"}
      </Button>
      <Menu>
        <Menu.Target>
          <Button {...look} px={isMain ? 6 : 3} ml={isMain ? 1 : 0} aria-label="Other formats">
            <ChevronDown size={13} />
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {FORMATS.map(({ format, label, Icon }) => (
            <Menu.Item
              key={format}
              {...link}
              href={valueAddress(place, format)}
              leftSection={<Icon size={15} />}
            >
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </Button.Group>
  );
}

interface Props {
  /** An excerpt's rows are fetched from `place`, a page at a time. */
  list: unknown[] | Excerpt;
  /** Without one, there is no download. */
  place: Place | undefined;
  /** It is what its page is about, and takes the room for that. */
  isMain: boolean;
  /** `path` leads from the list to the cell. */
  renderCell: (value: unknown, path: Key[], title: string) => ReactNode;
}

interface RowsProps extends Pick<Props, "renderCell"> {
  rows: unknown[];
  /** The indexes in the list of the first of these rows, and of the one to scroll to. */
  offset: number;
  top: number;
  isNumbered: boolean;
}

function Rows({ rows, offset, top, isNumbered, renderCell }: RowsProps) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const shown = box.current?.querySelector("tbody")?.rows;
    const [first, wanted] = [shown?.[0], shown?.[top - offset]];
    if (first && wanted) box.current?.scrollTo({ top: wanted.offsetTop - first.offsetTop });
  }, [offset, top]);
  const all = columnsOf(rows);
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
              return (
                <tr key={index}>
                  {isNumbered && (
                    <th scope="row" data-numeric>
                      {number}
                    </th>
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

/** A list with a row for each entry, a page at a time. */
export default function Table({ list, place, isMain, renderCell }: Props) {
  const [top, setTop] = useState(0);
  const offset = top - (top % PAGE_ROWS);
  const stored = useQuery({
    ...valueQuery(place as Place, offset),
    enabled: list instanceof Excerpt,
    placeholderData: keepPreviousData,
  });
  const page =
    list instanceof Excerpt ? stored.data : { value: list.slice(offset, offset + PAGE_ROWS), offset };
  const isPaged = list.length > PAGE_ROWS;
  return (
    <div className={classes.table} data-main={isMain || undefined} aria-busy={stored.isFetching}>
      {(place || isPaged) && (
        <Group gap="xs" justify="space-between">
          <Text size={isMain ? "sm" : "xs"} c={isMain ? undefined : "dimmed"}>
            {formatPlural(list.length, "row")}
          </Text>
          {place && <Downloads place={place} count={list.length} isMain={isMain} />}
        </Group>
      )}
      {stored.error && <ErrorNotice error={stored.error} onRetry={stored.refetch} />}
      {!page && !stored.error && <Loading />}
      {page && (
        <Rows
          rows={page.value as unknown[]}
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
