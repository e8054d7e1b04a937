import type { TableRow } from "../../api/types";
import type { Target } from "../../corrections/requests";

type Named = { key: string; name: string; field?: string | null };

export function targetOf(run: string, loop: string, row: TableRow, node: string, column: Named): Target {
  const correction = row.corrections.find((each) => each.column === column.key) ?? null;
  return {
    run,
    loop,
    path: row.iteration,
    node,
    field: column.field ?? null,
    label: column.name,
    correction,
  };
}

/** Whether that step gave an answer of its own for this row. An answer's field may be blank. */
export function hasAnswer({ status, stops, fallbacks, cells }: TableRow, node: string): boolean {
  if ([...stops, ...fallbacks].some((each) => each.node === node)) return false;
  return status === "succeeded" || Object.keys(cells).some((key) => `${key}.`.startsWith(`step.${node}.`));
}
