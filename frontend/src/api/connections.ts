import { useQuery } from "@tanstack/react-query";
import { at, client, unwrap } from "./client";
import { listed } from "./queryClient";
import type { Schemas } from "./types";

export type ConnectionSettings = Omit<Schemas["NewConnection"], "workspace">;
export type ConnectionTest = Schemas["ConnectionTest"];
export type Preset = Schemas["Preset"];

const LIST = "connections";

export function useConnections() {
  return useQuery({
    queryKey: [LIST],
    queryFn: () => unwrap(client.GET("/api/connections/", { params: { query: { limit: 1000 } } })),
    select: (page) => page.results,
  });
}

export function useEnvironmentConnection() {
  return useQuery({
    queryKey: ["environment connection"],
    queryFn: () => unwrap(client.GET("/api/connections/environment/")),
    select: ({ connection }) => connection,
  });
}

export function usePresets() {
  return useQuery({
    queryKey: ["connection presets"],
    queryFn: () => unwrap(client.GET("/api/connections/presets/")),
    staleTime: "static",
  });
}

export function createConnection(body: Schemas["NewConnection"]) {
  return listed(unwrap(client.POST("/api/connections/", { body })), LIST);
}

export function updateConnection(id: string, body: ConnectionSettings) {
  return listed(unwrap(client.PATCH("/api/connections/{id}/", { params: at(id), body })), LIST);
}

export function deleteConnection(id: string, force: boolean) {
  return listed(
    unwrap(client.DELETE("/api/connections/{id}/", { params: { ...at(id), query: { force } } })),
    LIST,
  );
}

/** `id` names the stored connection, if there is one, whose key may be used. */
export function testConnection(id: string | undefined, body: Schemas["Address"]): Promise<ConnectionTest> {
  return id
    ? unwrap(client.POST("/api/connections/{id}/test/", { params: at(id), body }))
    : unwrap(client.POST("/api/connections/test/", { body }));
}

export function testEnvironmentConnection(): Promise<ConnectionTest> {
  return unwrap(client.POST("/api/connections/environment/test/"));
}

const MODELS_KEPT_MS = 5 * 60_000;

/** The models that a stored connection's server lists, or the environment's. None if it does not answer. */
export function useServedModels(server: { id?: string; base_url: string } | undefined): string[] {
  const { data } = useQuery({
    queryKey: ["served models", server?.id, server?.base_url],
    queryFn: () =>
      server?.id ? testConnection(server.id, { base_url: server.base_url }) : testEnvironmentConnection(),
    enabled: server !== undefined,
    staleTime: ({ state }) => (state.data?.models.length ? MODELS_KEPT_MS : 0),
    retry: false,
  });
  return data?.models ?? [];
}
