import { useQuery } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import { listed } from "./queryClient";
import type { Schemas } from "./types";

export type MailConnection = Schemas["MailConnection"];
export type MailSettings = Schemas["MailSettings"];
export type MailTest = Schemas["MailTest"];

const KEY = "mail connection";
const ROUTE = "/api/workspaces/{id}/mail/";

/** Null if the workspace has none. Only its editors may ask. */
export function useMailConnection(id: number) {
  return useQuery({
    queryKey: [KEY, id],
    queryFn: () => unwrap(client.GET(ROUTE, { params: { path: { id } } })),
    select: ({ connection }) => connection,
  });
}

export function saveMailConnection(id: number, body: MailSettings) {
  return listed(unwrap(client.PUT(ROUTE, { params: { path: { id } }, body })), KEY);
}

export function deleteMailConnection(id: number, force: boolean) {
  return listed(unwrap(client.DELETE(ROUTE, { params: { path: { id }, query: { force } } })), KEY);
}

export function testMailConnection(id: number, body: Schemas["MailTestRequest"]): Promise<MailTest> {
  return unwrap(client.POST("/api/workspaces/{id}/mail/test/", { params: { path: { id } }, body }));
}
