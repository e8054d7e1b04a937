// A choice of columns, applied to those that the table has seen. Downloads follow the same rules, in `layout.py`.

import type { ColumnChoices } from "../../api/columns";
import type { Column as TableColumn } from "./columns";

/** What a choice goes by. A list's table has these, as a loop's has. */
export interface Choosable extends Pick<TableColumn, "key" | "name" | "inLine" | "list" | "intermediate"> {
  /** The keys of the columns that it is a part of, nearest first. It follows those until it has its own choice. */
  holders?: string[];
}

export type Arranged<Column = TableColumn> = Column & {
  /** `name` is the one that was chosen, if any was. */
  usualName: string;
  isShown: boolean;
};

function chosen<T>(
  { key, list = key, holders = [] }: Omit<Choosable, "name">,
  by: (key: string) => T | undefined,
) {
  return [key, list, ...holders].map(by).find((choice) => choice !== undefined);
}

export function isShown(column: Omit<Choosable, "name">, choices: ColumnChoices): boolean {
  // Who asks for a list's lines wants to see them.
  if (column.inLine) return column.inLine === "whole" || (choices.shown[column.key] ?? !column.intermediate);
  return chosen(column, (key) => choices.shown[key]) ?? !(choices.hide_others || column.intermediate);
}

/** Hidden ones too. A list's lines are where the list is, unless they have a place of their own. */
export function arranged<Column extends Choosable>(
  columns: Column[],
  choices: ColumnChoices,
): Arranged<Column>[] {
  const places = new Map(choices.order.map((key, place) => [key, place]));
  const placeOf = (column: Column) => chosen(column, (key) => places.get(key)) ?? choices.order.length;
  return columns
    .toSorted((a, b) => placeOf(a) - placeOf(b))
    .map((column) => ({
      ...column,
      name: choices.names[column.key] ?? column.name,
      usualName: column.name,
      isShown: isShown(column, choices),
    }));
}

/**
 * The order to store once the columns stand so. One of the `earlier` order that is not among them, such as a step of
 * another run, stays behind the one that it followed.
 */
export function orderOf(columns: Choosable[], earlier: string[]): string[] {
  const keys = new Set(columns.flatMap(({ key, list = key }) => [list, key]));
  const behind = new Map<string | undefined, string[]>([[undefined, []]]);
  let last: string | undefined;
  for (const key of earlier) {
    if (keys.has(key)) {
      last = key;
      behind.set(key, []);
    } else behind.get(last)?.push(key);
  }
  return [...(behind.get(undefined) ?? []), ...[...keys].flatMap((key) => [key, ...(behind.get(key) ?? [])])];
}

export function moved<T>(list: T[], from: number, to: number): T[] {
  return list.toSpliced(from, 1).toSpliced(to, 0, ...list.slice(from, from + 1));
}
