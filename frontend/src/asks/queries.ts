import { queryOptions } from "@tanstack/react-query";
import { type AskQuery, listAsks } from "../api/asks";
import { queryClient } from "../api/queryClient";
import type { Ask, Schemas } from "../api/types";
import { reuseUnchanged } from "./reuseUnchanged";

export const PAGE_SIZE = 50;
export const POLL_MS = 3000;

const ALL = ["asks"];

type Page = Schemas["PaginatedAskList"];

/** The inbox has no socket, so it polls; a failed poll needs no retry before the next. */
export function asksQuery(query: AskQuery & { status: "open" | "answered" }) {
  return queryOptions({
    queryKey: [...ALL, query.status, query],
    queryFn: () => listAsks(query),
    refetchInterval: POLL_MS,
    retry: false,
    structuralSharing: (before, page) => reuseUnchanged(before as Page | undefined, page as Page),
    gcTime: 2000,
  });
}

/** Takes these out of what was fetched, and drops replies on their way, which could bring them back. */
export async function forgetAsks(ids: Ask["id"][]): Promise<void> {
  const open = { queryKey: [...ALL, "open"] };
  await queryClient.cancelQueries(open);
  queryClient.setQueriesData<Page>(
    open,
    (page) =>
      page && {
        count: Math.max(0, page.count - ids.length),
        results: page.results.filter(({ id }) => !ids.includes(id)),
      },
  );
}

export function refreshAsks(): void {
  queryClient.invalidateQueries({ queryKey: ALL });
}
