import { hashKey } from "@tanstack/react-query";
import { getOrder, getTablePage, type ItemQuery, type TableQuery } from "../api/runs";
import type { Schemas, TablePage } from "../api/types";

/** The server's limit for one request. */
export const MOST_HELD = 10_000;

/** A correction can take its row out of a filter, or move it in a sort. A held table keeps the order that it had. */
const holds = new Map<string, Promise<Schemas["Order"] | undefined>>();

const keyOf = (runId: string, query: ItemQuery) => hashKey([runId, query]);

/** Holds the rows from `offset` on. If their order cannot be read, they go on following the filter. */
export function holdRows(runId: string, query: ItemQuery, offset: number): Promise<unknown> {
  const key = keyOf(runId, query);
  const held =
    holds.get(key) ?? getOrder(runId, { ...query, offset, limit: MOST_HELD }).catch(() => undefined);
  holds.set(key, held);
  return held;
}

export function releaseRows(runId: string, query: ItemQuery): void {
  holds.delete(keyOf(runId, query));
}

async function heldPart(runId: string, query: ItemQuery, offset: number, limit: number) {
  const held = await holds.get(keyOf(runId, query));
  if (!held || offset < held.offset) return undefined;
  const paths = held.results.slice(offset - held.offset, offset - held.offset + limit);
  return paths.length ? { count: held.count, paths } : undefined;
}

export async function getShownPage(
  runId: string,
  asked: TableQuery & { offset: number; limit: number },
): Promise<TablePage> {
  const { offset, limit, columns, also, ...query } = asked;
  const held = await heldPart(runId, query, offset, limit);
  if (!held) return getTablePage(runId, asked);
  const { loop, search } = query;
  const items = held.paths.map(String);
  return {
    ...(await getTablePage(runId, { loop, search, columns, also, items, limit })),
    count: held.count,
    offset,
  };
}

/** The items that the table shows at those positions, whether or not their rows have been fetched. */
export async function getShownItems(runId: string, query: ItemQuery, offset: number, limit: number) {
  const held = await heldPart(runId, query, offset, limit);
  return held?.paths ?? (await getOrder(runId, { ...query, offset, limit })).results;
}
