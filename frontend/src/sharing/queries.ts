import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { at, client, unwrap } from "../api/client";
import { queryClient } from "../api/queryClient";
import type { Schemas } from "../api/types";
import type { Role } from "../shell/workspaces";

export type Member = Schemas["Member"];
export type Invitation = Schemas["OpenInvitation"];

export const PAGE_SIZE = 20;
const KEY = "sharing";

export function useMembers(id: number, offset: number) {
  const params = { path: { id }, query: { offset, limit: PAGE_SIZE } };
  return useQuery({
    queryKey: [KEY, "members", params],
    queryFn: () => unwrap(client.GET("/api/workspaces/{id}/members/", { params })),
    placeholderData: keepPreviousData,
  });
}

export function useInvitations(id: number, offset: number) {
  const params = { path: { id }, query: { offset, limit: PAGE_SIZE } };
  return useQuery({
    queryKey: [KEY, "invitations", params],
    queryFn: () => unwrap(client.GET("/api/workspaces/{id}/invitations/", { params })),
    placeholderData: keepPreviousData,
  });
}

/** The id of the flow's first form that is switched on, or null. */
export function useFormOf(flow: string | undefined) {
  return useQuery({
    queryKey: ["triggers", flow],
    queryFn: () => unwrap(client.GET("/api/flows/{id}/triggers/", { params: at(flow ?? "") })),
    select: ({ triggers }) => triggers.find(({ kind, enabled }) => kind === "form" && enabled)?.id ?? null,
    enabled: flow !== undefined,
  });
}

/** Fetches the lists again after a refusal too, which mostly means that someone else has changed them. */
function relisted<T>(change: Promise<T>): Promise<T> {
  return change.finally(() => queryClient.invalidateQueries({ queryKey: [KEY] }));
}

export function invite(id: number, body: Schemas["NewInvitation"]) {
  return relisted(
    unwrap(client.POST("/api/workspaces/{id}/invitations/", { params: { path: { id } }, body })),
  );
}

export function withdraw(id: number, invitation: number) {
  const params = { path: { id, invitation } };
  return relisted(unwrap(client.DELETE("/api/workspaces/{id}/invitations/{invitation}/", { params })));
}

export function giveRole(id: number, member: number, role: Role) {
  const params = { path: { id, member } };
  return relisted(unwrap(client.PUT("/api/workspaces/{id}/members/{member}/", { params, body: { role } })));
}

export function remove(id: number, member: number) {
  const params = { path: { id, member } };
  return relisted(unwrap(client.DELETE("/api/workspaces/{id}/members/{member}/", { params })));
}
