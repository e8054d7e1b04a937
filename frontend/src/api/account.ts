import { useQuery } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import { listed, queryClient } from "./queryClient";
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

export type Token = Schemas["Token"];

const LIST = "tokens";

export function useTokens() {
  return useQuery({
    queryKey: [LIST],
    queryFn: () => unwrap(client.GET("/api/account/tokens/")),
    select: (page) => page.results,
  });
}

export function createToken(name: string) {
  return listed(unwrap(client.POST("/api/account/tokens/", { body: { name } })), LIST);
}

export function revokeToken(id: number) {
  return listed(
    unwrap(client.DELETE("/api/account/tokens/{id}/", { params: { path: { id: String(id) } } })),
    LIST,
  );
}

export async function changeAddress(email: string) {
  const user = await unwrap(client.PATCH("/api/account/", { body: { email } }));
  queryClient.setQueryData<Schemas["Session"]>(KEY, (session) => session && { ...session, user });
  return user;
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
