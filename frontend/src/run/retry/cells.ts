import { isObject } from "../../api/json";

/** One editable part of an item. What is not text is edited as JSON, and so keeps its type. */
export interface Cell {
  /** None for an item that has no columns. */
  name: string | null;
  text: string;
  isText: boolean;
}

function cellOf(name: string | null, value: unknown): Cell {
  return typeof value === "string"
    ? { name, text: value, isText: true }
    : { name, text: JSON.stringify(value ?? null), isText: false };
}

export function cellsOf(item: unknown): Cell[] {
  const entries = isObject(item) ? Object.entries(item) : [];
  return entries.length > 0 ? entries.map(([name, value]) => cellOf(name, value)) : [cellOf(null, item)];
}

export function cellFault({ text, isText }: Cell): string | undefined {
  try {
    if (!isText) JSON.parse(text);
  } catch {
    return 'Write this as JSON, such as 12, true, "text" or ["a", "b"].';
  }
}

/** The cells must have no fault. */
export function itemOf(cells: Cell[]): unknown {
  const values = cells.map(({ name, text, isText }) => [name, isText ? text : JSON.parse(text)] as const);
  return values[0]?.[0] === null ? values[0][1] : Object.fromEntries(values);
}
