import { useQuery } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import type { Catalogue } from "./types";

export function useKinds() {
  return useQuery({
    queryKey: ["kinds"],
    queryFn: (): Promise<Catalogue> => unwrap(client.GET("/api/kinds/")),
    staleTime: Number.POSITIVE_INFINITY,
  });
}
