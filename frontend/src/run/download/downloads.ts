import { queryOptions } from "@tanstack/react-query";
import { client, unwrap } from "../../api/client";
import type { Run } from "../../api/types";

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
