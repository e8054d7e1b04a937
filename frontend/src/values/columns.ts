import { Excerpt, isLongList, isRecord } from "./parts";

export interface Column {
  /** The keys that lead from a row to its cell. None for the entries that are no objects. */
  path: string[];
  name: string;
  /** The objects in its place have columns of their own, so it holds only the other values. */
  isSpread: boolean;
}

/** An object with more fields is likely keyed by data, such as ids, and stays in one cell. */
const MOST_SPREAD = 50;

/** A row that is too wide to come whole still has its first fields. */
const fieldsOf = (row: unknown) => (row instanceof Excerpt && isRecord(row.start) ? row.start : row);

/** Whether the list reads as a table: some of its entries are objects with fields. */
export function isTable(value: unknown): value is unknown[] | Excerpt {
  if (!Array.isArray(value)) return isLongList(value);
  return value.map(fieldsOf).some((row) => isRecord(row) && Object.keys(row).length > 0);
}

function pathsIn(values: unknown[], most: number): string[][] {
  const fields = new Map<string, unknown[]>();
  for (const [name, cell] of values.filter(isRecord).flatMap(Object.entries)) {
    if (!fields.has(name)) fields.set(name, []);
    fields.get(name)?.push(cell);
  }
  if (fields.size === 0 || fields.size > most) return [[]];
  const inner = [...fields].flatMap(([name, cells]) =>
    pathsIn(cells, MOST_SPREAD).map((path) => [name, ...path]),
  );
  return values.some((value) => value !== null && !isRecord(value)) ? [[], ...inner] : inner;
}

/** Those of these rows, in order of first appearance. An object inside a row has its own, such as `tag.topic`. */
export function columnsOf(rows: unknown[]): Column[] {
  const paths = pathsIn(rows.map(fieldsOf), Number.POSITIVE_INFINITY);
  return paths.map((path, at) => ({
    path,
    name: path.length > 0 ? path.join(".") : "value",
    isSpread: at + 1 < paths.length && path.every((key, depth) => paths[at + 1]?.[depth] === key),
  }));
}

/** Undefined for a blank cell, and for an object whose fields are in other columns. */
export function cellOf(row: unknown, { path, isSpread }: Column): unknown {
  let cell = fieldsOf(row);
  for (const key of path) cell = isRecord(cell) && Object.hasOwn(cell, key) ? cell[key] : undefined;
  return cell === null || (isSpread && isRecord(cell)) ? undefined : cell;
}
