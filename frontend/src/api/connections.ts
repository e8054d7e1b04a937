import { useQuery } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import type { Connection, Page } from "./types";

export function useConnections() {
  return useQuery({
    queryKey: ["connections"],
    queryFn: (): Promise<Page<Connection>> =>
      unwrap(client.GET("/api/connections/", { params: { query: { limit: 1000 } } })),
    select: (page) => page.results,
  });
}
