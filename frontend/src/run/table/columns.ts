import type { OutlineNode, TablePage, TableRow } from "../../api/types";
import type { StepInFlight } from "../../execution/live/messages";
import { formatPlural } from "../../ui/format";

/** One of the server's columns, with what the table has learnt of it. */
export interface Column {
  key: string;
  name: string;
  /** The body step shown; none for the item itself. */
  node: OutlineNode | undefined;
  /** What its cells need. */
  width: number;
  /** Some row has had a value in it. */
  filled: boolean;
  /** It stands for the entries of the list whose lines the rows are, or for a field of those. */
  inLine?: "whole" | "field";
  /** The key of that list. */
  list?: string;
  /** It is only material for a later step, and so starts hidden. */
  intermediate?: boolean;
  /** Of the step's output. */
  field?: string | null;
  correctable?: boolean;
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
  /** Says why the step's cells hold its fallback. Only the first of them has it. */
  fallback?: string;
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
const FALLBACK_CHARACTERS = 12;
/** A document is known by its name, and these would push its results out of sight. */
const AFTER_RESULTS = ["item.file", "item.text", "item.problem"];

/** Why a row failed outside any step that is shown, as a batch's row does whose input is refused. */
function reasonOf({ status, error, stops }: TableRow, isShown = (_node: string) => true): string | null {
  return status === "failed" && !stops.some(({ status, node }) => status === "failed" && isShown(node))
    ? error
    : null;
}

function fitted(needed: number): number {
  return Math.max(NARROWEST, Math.min(WIDEST, Math.ceil(needed / WIDTH_STEP) * WIDTH_STEP));
}

/** With room for its heading, which may have been renamed. */
export function widthOf({ name, node, width }: Column): number {
  return Math.max(width, fitted(name.length * CHARACTER_WIDTH + (node ? ICON_WIDTH : 0) + PADDING));
}

function seen(column: Column, rows: TableRow[]): Column {
  const lengths = rows.flatMap(({ cells, files }) => {
    const text = cells[column.key];
    if (text === undefined) return [];
    if (files.includes(column.key)) return text.length + CHIP_CHARACTERS;
    // Figures are wider than letters, and half of a date or a number tells nothing.
    return /^[\d.,:/ -]+$/.test(text) ? text.length * 1.3 : text.length;
  });
  const reasons = rows.flatMap(
    (row) => (column.node && !row.cells[column.key] && reasonOf(row)?.length) || [],
  );
  const marked = rows
    .filter(({ fallbacks }) => fallbacks.some(({ node }) => node === column.node?.id))
    .map(({ cells }) => (cells[column.key]?.length ?? 0) + FALLBACK_CHARACTERS);
  // Room from the start, so that the first correction moves no column.
  const forMark = column.correctable ? ICON_WIDTH : 0;
  const needed = Math.max(0, ...lengths, ...reasons, ...marked) * CHARACTER_WIDTH + PADDING + forMark;
  const width = Math.max(column.width, fitted(needed));
  const filled = column.filled || lengths.length > 0;
  return width === column.width && filled === column.filled ? column : { ...column, width, filled };
}

/**
 * The columns after also seeing these pages. They are only ever added or widened, so that the table holds still
 * while it scrolls; if nothing changes, `known` itself is returned. Those in `also` are added however many there are.
 */
export function growColumns(
  known: Column[],
  pages: TablePage[],
  outline: OutlineNode[],
  also: string[] = [],
): Column[] {
  const columns = new Map(known.map((column) => [column.key, column]));
  const countOf = (node: string | null) =>
    [...columns.values()].filter((each) => (each.node?.id ?? null) === node).length;
  const list = pages[0]?.unnested ?? undefined;
  for (const { key, name, node, intermediate, field, correctable } of pages.flatMap((page) => page.columns)) {
    if (columns.has(key) || (countOf(node) >= MOST_COLUMNS && !also.includes(key))) continue;
    const inLine = key === list ? "whole" : list && key.startsWith(`${list}.`) ? "field" : undefined;
    const step = outline.find(({ id }) => id === node);
    columns.set(key, {
      key,
      name,
      node: step,
      width: 0,
      filled: false,
      inLine,
      list: inLine && list,
      intermediate,
      field,
      correctable,
    });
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
export function realColumns(columns: Column[]): Column[] {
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
      : {
          text: stop.status === "waiting" && node.kind === "llm" ? "in a batch" : stop.status,
          tone: "muted",
        };
  const live = inFlight.find((each) => each.node === node.id);
  if (!live) return undefined;
  if (live.status === "succeeded") return { text: live.value };
  if (live.status === "running" && live.text)
    return { text: live.text.slice(-LONGEST_COMING), isComing: true };
  return { text: live.status === "running" ? "working…" : live.status, tone: "muted" };
}

function hasStep(columns: Column[], id: string): boolean {
  return columns.some(({ node }) => node?.id === id);
}

function describeFallback({ node, error }: TableRow["fallbacks"][number]): string {
  return `Step “${node}” failed, and used its fallback: ${error}`;
}

/** Of the steps that have no cell to carry the mark. */
export function hiddenFallbacks(columns: Column[], row: TableRow): string {
  return row.fallbacks
    .filter(({ node }) => !hasStep(columns, node))
    .map(describeFallback)
    .join("\n");
}

/** `inFlight` holds what a running item has done so far, which its row does not say. */
export function cellsOf(columns: Column[], row: TableRow, inFlight: StepInFlight[] = []): Cell[] {
  const cells = stepCells(columns, row, inFlight);
  const reason = reasonOf(row, (node) => hasStep(columns, node));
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
    // A step's columns may have been moved apart, and each run of them is then marked by itself.
    const isFirst = columns[index - 1]?.node?.id !== node?.id;
    if (!note) {
      const isCount = isInnerLoop(column) && value !== undefined;
      const text = isCount ? formatPlural(Number(value), "item") : (value ?? "");
      const used = isFirst ? row.fallbacks.find((each) => each.node === node?.id) : undefined;
      return {
        column,
        text,
        isFile: row.files.includes(column.key),
        fallback: used && describeFallback(used),
      };
    }
    if (!isFirst) return [];
    const end = columns.findIndex((other, place) => place > index && other.node?.id !== node.id);
    return { ...note, column, span: (end < 0 ? columns.length : end) - index };
  });
}
