import { useQuery } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import { queryClient } from "./queryClient";
import type { Schemas } from "./types";

export type ConnectionSettings = Omit<Schemas["NewConnection"], "workspace">;
export type ConnectionTest = Schemas["ConnectionTest"];
export type Preset = Schemas["Preset"];

const KEY = ["connections"];
const at = (id: string) => ({ path: { id } });

export function useConnections() {
  return useQuery({
    queryKey: KEY,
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

export async function createConnection(body: Schemas["NewConnection"]): Promise<void> {
  await unwrap(client.POST("/api/connections/", { body }));
  await queryClient.invalidateQueries({ queryKey: KEY });
}

export async function updateConnection(id: string, body: ConnectionSettings): Promise<void> {
  await unwrap(client.PATCH("/api/connections/{id}/", { params: at(id), body }));
  await queryClient.invalidateQueries({ queryKey: KEY });
}

export async function deleteConnection(id: string): Promise<void> {
  await unwrap(client.DELETE("/api/connections/{id}/", { params: at(id) }));
  await queryClient.invalidateQueries({ queryKey: KEY });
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
