import { useQuery } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import { queryClient } from "./queryClient";
import type { Schemas } from "./types";

const KEY = ["session"];

/** Never refetched unasked: a lapsed login must not unmount a page that holds unsaved edits. */
export function useSession() {
  return useQuery({
    queryKey: KEY,
    queryFn: () => unwrap(client.GET("/api/session/")),
    staleTime: "static",
  });
}

export async function logIn(body: Schemas["Login"]): Promise<void> {
  await unwrap(client.POST("/api/session/", { body }));
}

export async function setUp(body: Schemas["NewAccount"]): Promise<void> {
  queryClient.setQueryData(KEY, await unwrap(client.POST("/api/setup/", { body })));
}

export async function logOut(): Promise<void> {
  await unwrap(client.DELETE("/api/session/"));
  // A full load leaves nothing of this account in memory.
  window.location.assign("/login");
}
