import { useQuery } from "@tanstack/react-query";
import { at, client, unwrap } from "./client";
import { listed } from "./queryClient";
import type { Schemas } from "./types";

export type Secret = Schemas["Secret"];

const LIST = "secrets";

export function useSecrets() {
  return useQuery({
    queryKey: [LIST],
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

export function createSecret(body: Schemas["NewSecret"]) {
  return listed(unwrap(client.POST("/api/secrets/", { body })), LIST);
}

export function updateSecret(id: string, body: Schemas["PatchedSecretSettings"]) {
  return listed(unwrap(client.PATCH("/api/secrets/{id}/", { params: at(id), body })), LIST);
}

export function deleteSecret(id: string, force: boolean) {
  return listed(
    unwrap(client.DELETE("/api/secrets/{id}/", { params: { ...at(id), query: { force } } })),
    LIST,
  );
}
