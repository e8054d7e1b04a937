import { useQuery } from "@tanstack/react-query";
import { at, client, unwrap } from "./client";
import { listed } from "./queryClient";
import type { Schemas } from "./types";

export type Notification = Schemas["Notification"];
export type Notice = Schemas["Notice"];
export type Occasion = Notification["on"][number];

const [LIST, DIGEST] = ["notifications", "digest"];
const [REFRESH_MS, SENDING_REFRESH_MS] = [3000, 500];

/** An attempt is under way, or about to be. */
export const isSending = ({ state, next_at }: Notice) => state === "pending" && !next_at;

export function useNotifications(flow: string) {
  return useQuery({
    queryKey: [LIST, flow],
    queryFn: () => unwrap(client.GET("/api/flows/{id}/notifications/", { params: at(flow) })),
    refetchInterval: ({ state }) =>
      state.data?.some((each) => each.last_delivery?.notices.some(isSending))
        ? SENDING_REFRESH_MS
        : REFRESH_MS,
  });
}

export function createNotification(flow: string, body: Schemas["NotificationSettings"]) {
  return listed(unwrap(client.POST("/api/flows/{id}/notifications/", { params: at(flow), body })), LIST);
}

export function updateNotification(id: string, body: Schemas["PatchedNotificationSettings"]) {
  return listed(unwrap(client.PATCH("/api/notifications/{id}/", { params: at(id), body })), LIST);
}

export function deleteNotification(id: string) {
  return listed(unwrap(client.DELETE("/api/notifications/{id}/", { params: at(id) })), LIST);
}

export function sendTest(id: string) {
  return listed(unwrap(client.POST("/api/notifications/{id}/test/", { params: at(id) })), LIST);
}

export function useDigest() {
  return useQuery({ queryKey: [DIGEST], queryFn: () => unwrap(client.GET("/api/account/digest/")) });
}

export function switchDigest(enabled: boolean) {
  return listed(unwrap(client.PUT("/api/account/digest/", { body: { enabled } })), DIGEST);
}
