import { useQuery } from "@tanstack/react-query";
import { client, unwrap } from "./client";

export function useKinds() {
  return useQuery({
    queryKey: ["kinds"],
    queryFn: () => unwrap(client.GET("/api/kinds/")),
    staleTime: Number.POSITIVE_INFINITY,
  });
}
