import { notifications } from "@mantine/notifications";
import { queryOptions } from "@tanstack/react-query";
import { client, unwrap } from "../../api/client";
import type { ItemQuery } from "../../api/runs";
import type { Run } from "../../api/types";
import { formatPlural } from "../../ui/format";

export type ExportFormat = "xlsx" | "csv" | "plain-csv" | "jsonl";

export function exportAddress(run: Run, query: ItemQuery, format: ExportFormat): string {
  const given = Object.entries({ ...query, format }).filter((entry): entry is [string, string] => !!entry[1]);
  return `/api/runs/${run.id}/export/?${new URLSearchParams(given)}`;
}

export function fileAddress(run: Run, name: string): string {
  return `/api/runs/${run.id}/files/${name.split("/").map(encodeURIComponent).join("/")}`;
}

export function zipAddress(run: Run): string {
  return `/api/runs/${run.id}/zip/`;
}

export function filesQuery({ id, status }: Run, offset: number, limit: number) {
  return queryOptions({
    queryKey: ["run files", id, status, offset, limit],
    queryFn: () =>
      unwrap(client.GET("/api/runs/{id}/files/", { params: { path: { id }, query: { offset, limit } } })),

    gcTime: 0,
  });
}

const SLOW_FROM_ROWS = 10_000;

/** A browser may show nothing of a download until its first bytes come, and those wait for the last row. */
export function announce(rows: number | undefined): void {
  if (rows === undefined || rows < SLOW_FROM_ROWS) return;
  notifications.show({ message: `Gathering ${formatPlural(rows, "row")}. The download starts by itself.` });
}
