import { useQuery } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import type { Schemas } from "./types";

export type Example = Schemas["Example"];

export function useExamples() {
  return useQuery({
    queryKey: ["examples"],
    queryFn: () => unwrap(client.GET("/api/examples/")),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function openExample(slug: string, workspace?: number) {
  return unwrap(
    client.POST("/api/examples/{slug}/open/", { params: { path: { slug } }, body: { workspace } }),
  );
}
