import type { OutlineNode, TablePage, TableRow } from "../../api/types";
import type { StepInFlight } from "../../execution/live/messages";
import { formatPlural } from "../../ui/format";

/** One of the server's columns, with what the table has learnt of it. */
export interface Column {
  key: string;
  name: string;
  /** The body step shown; none for the item itself. */
  node: OutlineNode | undefined;
  width: number;
  /** Some row has had a value in it. */
  filled: boolean;
  /** It stands for the entries of the list whose lines the rows are, or for a field of those. */
  inLine?: "whole" | "field";
}

/** A column that holds lists, which the table can give a row for each entry of. */
export type ListColumn = TablePage["lists"][number];

export interface Cell {
  column: Column;
  text: string;
  tone?: "error" | "muted";
  /** The text is a file's name. */
  isFile?: boolean;
  /** A model is still writing it. */
  isComing?: boolean;
  /** Columns covered: a failure takes all those of its step. */
  span?: number;
}

/** Of the item, and of each step. Objects whose keys are data, such as ids, bring new columns with every page. */
const MOST_COLUMNS = 200;
const [NARROWEST, WIDEST, WIDTH_STEP] = [72, 360, 12];
const CHARACTER_WIDTH = 7;
const PADDING = 24;
const LONGEST_COMING = 200;
const ICON_WIDTH = 20;
/** A file's icon and padding take the room of this many. */
const CHIP_CHARACTERS = 5;
/** A document is known by its name, and these would push its results out of sight. */
const AFTER_RESULTS = ["item.file", "item.text", "item.problem"];

/** Why a row failed outside any step, as a batch's row does whose input is refused. */
function reasonOf({ status, error, stops }: TableRow): string | null {
  return status === "failed" && !stops.some((stop) => stop.status === "failed") ? error : null;
}

function seen(column: Column, rows: TableRow[]): Column {
  const lengths = rows.flatMap(({ cells, files }) => {
    const text = cells[column.key];
    if (text === undefined) return [];
    if (files.includes(column.key)) return text.length + CHIP_CHARACTERS;
    // Figures are wider than letters, and half of a date or a number tells nothing.
    return /^[\d.,:/ -]+$/.test(text) ? text.length * 1.3 : text.length;
  });
  const heading = column.name.length * CHARACTER_WIDTH + (column.node ? ICON_WIDTH : 0);
  const reasons = rows.flatMap(
    (row) => (column.node && !row.cells[column.key] && reasonOf(row)?.length) || [],
  );
  const needed =
    Math.max(heading, ...[...lengths, ...reasons].map((length) => length * CHARACTER_WIDTH)) + PADDING;
  const width = Math.max(
    column.width,
    NARROWEST,
    Math.min(WIDEST, Math.ceil(needed / WIDTH_STEP) * WIDTH_STEP),
  );
  const filled = column.filled || lengths.length > 0;
  return width === column.width && filled === column.filled ? column : { ...column, width, filled };
}

/**
 * The columns after also seeing these pages. They are only ever added or widened, so that the table holds still
 * while it scrolls; if nothing changes, `known` itself is returned.
 */
export function growColumns(known: Column[], pages: TablePage[], outline: OutlineNode[]): Column[] {
  const columns = new Map(known.map((column) => [column.key, column]));
  const countOf = (node: string | null) =>
    [...columns.values()].filter((each) => (each.node?.id ?? null) === node).length;
  const list = pages[0]?.unnested;
  for (const { key, name, node } of pages.flatMap((page) => page.columns)) {
    if (columns.has(key) || countOf(node) >= MOST_COLUMNS) continue;
    const inLine = key === list ? "whole" : list && key.startsWith(`${list}.`) ? "field" : undefined;
    const step = outline.find(({ id }) => id === node);
    columns.set(key, { key, name, node: step, width: 0, filled: false, inLine });
  }
  const rows = pages.flatMap((page) => page.results);
  const hasDocuments = columns.has("item.name") && rows.some(({ files }) => files.includes("item.file"));
  const rank = ({ key, node }: Column) =>
    hasDocuments && AFTER_RESULTS.includes(key)
      ? outline.length
      : outline.findIndex(({ id }) => id === node?.id);
  const grown = [...columns.values()].map((column) => seen(column, rows)).sort((a, b) => rank(a) - rank(b));
  return grown.every((column, index) => column === known[index]) ? known : grown;
}

/** As `growColumns`. An inner loop is left out, since it has a table of its own. */
export function growLists(known: ListColumn[], pages: TablePage[], outline: OutlineNode[]): ListColumn[] {
  const isLoop = ({ node }: ListColumn) => outline.some(({ id, kind }) => id === node && kind === "loop");
  const found = pages.flatMap((page) => page.lists).filter((list) => !isLoop(list));
  const lists = new Map([...known, ...found].map((list) => [list.key, list]));
  return lists.size === known.length || known.length >= MOST_COLUMNS ? known : [...lists.values()];
}

/** Its cell is a number of items, and leads to them. */
export function isInnerLoop({ node, inLine }: Column): boolean {
  return node?.kind === "loop" && !inLine;
}

/** How many columns these pages have that the table does not, at the least. */
export function countLeftOut(columns: Column[], pages: TablePage[]): number {
  const keys = new Set(columns.map(({ key }) => key));
  const leftOut = (page: TablePage) =>
    page.columns_left_out + page.columns.filter(({ key }) => !keys.has(key)).length;
  return Math.max(0, ...pages.map(leftOut));
}

/** Leaves out the column that stood in for a step until its fields were known. */
export function shownColumns(columns: Column[]): Column[] {
  return columns.filter(({ key, node, filled, inLine }) => {
    const isWhole = inLine === "whole" || key === (node ? `step.${node.id}` : "item");
    return !isWhole || filled || !columns.some((other) => other.key.startsWith(`${key}.`));
  });
}

function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** What stands in place of a step's values, if anything does. */
function noteOn(
  node: OutlineNode,
  row: TableRow,
  inFlight: StepInFlight[],
): Omit<Cell, "column"> | undefined {
  const stop = row.stops.find((each) => each.node === node.id);
  if (stop?.status === "failed") return { text: sentence(stop.cause ?? "failed"), tone: "error" };
  if (stop)
    return stop.status === "waiting" && row.status === "not_run"
      ? undefined
      : { text: stop.status, tone: "muted" };
  const live = inFlight.find((each) => each.node === node.id);
  if (!live) return undefined;
  if (live.status === "succeeded") return { text: live.value };
  if (live.status === "running" && live.text)
    return { text: live.text.slice(-LONGEST_COMING), isComing: true };
  return { text: live.status === "running" ? "working…" : live.status, tone: "muted" };
}

/** `inFlight` holds what a running item has done so far, which its row does not say. */
export function cellsOf(columns: Column[], row: TableRow, inFlight: StepInFlight[] = []): Cell[] {
  const cells = stepCells(columns, row, inFlight);
  const reason = reasonOf(row);
  if (!reason) return cells;
  // The reason takes the place of its first empty results.
  const isFree = ({ column, text }: Cell) => column.node !== undefined && text === "";
  const start = cells.findIndex(isFree);
  const first = cells[start];
  if (!first) return cells;
  const end = cells.findIndex((cell, place) => place > start && !isFree(cell));
  const span = (end < 0 ? cells.length : end) - start;
  return cells.toSpliced(start, span, { column: first.column, text: reason, tone: "error", span });
}

function stepCells(columns: Column[], row: TableRow, inFlight: StepInFlight[]): Cell[] {
  return columns.flatMap((column, index): Cell | [] => {
    const { node } = column;
    const value = row.cells[column.key];
    const note = node && noteOn(node, row, inFlight);
    if (!note) {
      const isCount = isInnerLoop(column) && value !== undefined;
      const text = isCount ? formatPlural(Number(value), "item") : (value ?? "");
      return row.files.includes(column.key) ? { column, text, isFile: true } : { column, text };
    }
    if (columns[index - 1]?.node?.id === node.id) return [];
    const span = columns.filter((other) => other.node?.id === node.id).length;
    return { ...note, column, span };
  });
}
