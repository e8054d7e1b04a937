import type { Iteration, OutlineNode } from "../../api/types";
import { formatPlural } from "../../ui/format";
import { isObject, valueText } from "../values";

export interface Column {
  key: string;
  label: string;
  /** The body step shown; none for the item itself. */
  node?: OutlineNode;
  /** One key of an object; none for the whole value. */
  field?: string;
  width: number;
}

export interface Cell {
  text: string;
  tone?: "error" | "muted";
  /** Columns covered: an error takes all those of its step, leaving the others 0. */
  span?: number;
}

/** Items whose keys are data, such as ids, would otherwise add columns without end. */
const MAX_ITEM_COLUMNS = 60;
const MAX_CELL_LENGTH = 300;
const WIDTHS = [90, 120, 150, 190, 240];
const WIDEST = 300;
const CHARACTER_WIDTH = 7;

function column(node: OutlineNode | undefined, field: string | undefined): Column {
  const label = node ? [node.id, field].filter((part) => part !== undefined).join(".") : (field ?? "item");
  return { key: JSON.stringify([node?.id, field]), label, node, field, width: 0 };
}

/** A reply's headers are left to the drawer. */
function fieldsShown({ kind, fields }: OutlineNode): string[] {
  return kind === "http" ? fields.filter((field) => field !== "headers") : fields;
}

function fieldOf(value: unknown, field: string): unknown {
  return isObject(value) && Object.hasOwn(value, field) ? value[field] : undefined;
}

export function cellOf({ node, field }: Column, row: Iteration): Cell {
  const cut = (value: unknown) => ({ text: valueText(value).slice(0, MAX_CELL_LENGTH) });
  if (!node)
    return cut(field === undefined ? (isObject(row.item) ? undefined : row.item) : fieldOf(row.item, field));
  const step = row.steps.find((record) => record.node === node.id);
  if (!step || (step.status === "waiting" && row.status === "not_run")) return { text: "" };
  if (step.status === "skipped" || step.status === "waiting") return { text: step.status, tone: "muted" };
  if (step.status === "failed") {
    const fields = fieldsShown(node);
    return field === fields[0]
      ? { ...cut(step.error), tone: "error", span: fields.length || 1 }
      : { text: "", span: 0 };
  }
  if (node.kind === "loop" && Array.isArray(step.output))
    return { text: formatPlural(step.output.length, "item") };
  return cut(field === undefined ? step.output : fieldOf(step.output, field));
}

function widthFor(candidate: Column, rows: Iteration[]): number {
  const heading = candidate.label.length * CHARACTER_WIDTH + (candidate.node ? 46 : 24);
  const cells = rows.map((row) => cellOf(candidate, row)).filter(({ span = 1 }) => span === 1);
  const needed = Math.max(heading, ...cells.map(({ text }) => text.length * CHARACTER_WIDTH + 24));
  return Math.max(candidate.width, WIDTHS.find((width) => width >= needed) ?? WIDEST);
}

/**
 * The columns after also seeing `rows`. They are only ever added or widened, so that the table holds still
 * while it scrolls; if nothing changes, `known` itself is returned.
 */
export function growColumns(
  known: Column[],
  rows: Iteration[],
  loop: OutlineNode,
  outline: OutlineNode[],
): Column[] {
  const itemFields = new Set(known.filter(({ node }) => !node).map(({ field }) => field));
  for (const { item } of loop.mode === "count" ? [] : rows) {
    for (const field of isObject(item) ? Object.keys(item) : [undefined]) itemFields.add(field);
  }
  const columns = [
    ...[...itemFields].slice(0, MAX_ITEM_COLUMNS).map((field) => column(undefined, field)),
    ...outline
      .filter(({ parent }) => parent === loop.id)
      .flatMap((node) =>
        (node.fields.length ? fieldsShown(node) : [undefined]).map((field) => column(node, field)),
      ),
  ]
    .map((fresh) => known.find(({ key }) => key === fresh.key) ?? fresh)
    .map((candidate) => ({ ...candidate, width: widthFor(candidate, rows) }));
  const same =
    columns.length === known.length && columns.every(({ width }, index) => width === known[index]?.width);
  return same ? known : columns;
}
