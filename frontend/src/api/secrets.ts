import { useQuery } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import { queryClient } from "./queryClient";
import type { Schemas } from "./types";

export type Secret = Schemas["Secret"];

const KEY = ["secrets"];
const at = (id: string) => ({ path: { id } });

export function useSecrets() {
  return useQuery({
    queryKey: KEY,
    queryFn: () => unwrap(client.GET("/api/secrets/", { params: { query: { limit: 1000 } } })),
    select: (page) => page.results,
  });
}

export function useEnvironmentSecrets() {
  return useQuery({
    queryKey: ["environment secrets"],
    queryFn: () => unwrap(client.GET("/api/secrets/environment/")),
  });
}

export async function createSecret(body: Schemas["NewSecret"]): Promise<void> {
  await unwrap(client.POST("/api/secrets/", { body }));
  await queryClient.invalidateQueries({ queryKey: KEY });
}

export async function updateSecret(id: string, body: Schemas["PatchedSecretSettings"]): Promise<void> {
  await unwrap(client.PATCH("/api/secrets/{id}/", { params: at(id), body }));
  await queryClient.invalidateQueries({ queryKey: KEY });
}

export async function deleteSecret(id: string): Promise<void> {
  await unwrap(client.DELETE("/api/secrets/{id}/", { params: at(id) }));
  await queryClient.invalidateQueries({ queryKey: KEY });
}
