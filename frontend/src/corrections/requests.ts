import { at, client, unwrap } from "../api/client";
import type { Pass } from "../api/runs";
import type { Schemas } from "../api/types";
import { formatPath } from "../execution/view";

/** A correction. In a table's row, its `value` and `original` are short texts. */
export type Mark = Schemas["CellCorrection"];

/** A cell that can be corrected. */
export interface Target {
  run: string;
  loop: string;
  /** The item's index in each enclosing loop. */
  path: number[];
  node: string;
  field: string | null;
  /** Its column's heading. */
  label: string;
  /** The one that the person sees in the cell. Saving is refused if the server has another. */
  correction: Mark | null;
}

export function keyOf({ run, loop, path, node, field }: Target): string {
  return JSON.stringify([run, loop, path, node, field]);
}

/** "topic of item 12". */
export function nameOf({ label, path }: Target): string {
  return `${label} of item ${formatPath(path)}`;
}

export function getCell({ run, loop, path, node, field }: Target, expected?: boolean) {
  const parent = path.slice(0, -1).join() || undefined;
  const query = { loop, index: path.at(-1) ?? 0, parent, node, field: field ?? undefined, expected };
  return unwrap(client.GET("/api/runs/{id}/corrections/cell/", { params: { ...at(run), query } }));
}

export type WholeCell = Awaited<ReturnType<typeof getCell>>;

export function postCorrection(
  target: Target,
  what: { value: unknown } | { confirm: true },
  seen: Mark | null,
) {
  const { run, loop, path, node, field } = target;
  const cell = { loop, index: path.at(-1) ?? 0, parent: path.slice(0, -1), node, field };
  const body = { ...cell, ...what, seen: seen?.revision ?? null };
  return unwrap(client.POST("/api/runs/{id}/corrections/", { params: at(run), body }));
}

export async function deleteCorrection({ run }: Target, { id, revision }: Mark): Promise<null> {
  const params = { path: { id: run, correction: id }, query: { seen: revision } };
  await unwrap(client.DELETE("/api/runs/{id}/corrections/{correction}/", { params }));
  return null;
}

/** Of one pass, or of the whole run. */
export function getCounts(run: string, query?: Pass) {
  return unwrap(client.GET("/api/runs/{id}/corrections/", { params: { ...at(run), query } }));
}

export type Counts = Awaited<ReturnType<typeof getCounts>>;
