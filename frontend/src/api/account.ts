import { useQuery } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import { queryClient } from "./queryClient";
import type { Schemas } from "./types";

export type Token = Schemas["Token"];

const KEY = ["tokens"];

export function useTokens() {
  return useQuery({
    queryKey: KEY,
    queryFn: () => unwrap(client.GET("/api/account/tokens/")),
    select: (page) => page.results,
  });
}

export async function createToken(name: string): Promise<Token> {
  const token = await unwrap(client.POST("/api/account/tokens/", { body: { name } }));
  await queryClient.invalidateQueries({ queryKey: KEY });
  return token;
}

export async function revokeToken(id: number): Promise<void> {
  await unwrap(client.DELETE("/api/account/tokens/{id}/", { params: { path: { id: String(id) } } }));
  await queryClient.invalidateQueries({ queryKey: KEY });
}

export async function changePassword(body: Schemas["Password"]): Promise<void> {
  await unwrap(client.POST("/api/account/password/", { body }));
}

export function readInvitation(token: string) {
  return unwrap(client.POST("/api/invitation/", { body: { token } }));
}

export function acceptInvitation(body: Schemas["NewAccount"]) {
  return unwrap(client.POST("/api/invitation/accept/", { body }));
}

export function joinByInvitation(token: string) {
  return unwrap(client.POST("/api/invitation/join/", { body: { token } }));
}
