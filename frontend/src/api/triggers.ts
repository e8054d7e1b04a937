import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { at, client, unwrap } from "./client";
import { publishFlow } from "./flows";
import { listed } from "./queryClient";
import type { Schemas } from "./types";

export type Trigger = Schemas["Trigger"];
export type FlowTriggers = Schemas["FlowTriggers"];
export type FlowInput = Schemas["FlowInput"];
export type Timing = { cron: string; time_zone: string };

const LIST = "triggers";
/** Often enough that a run which a trigger starts is seen to come and go. */
const REFRESH_MS = 2000;

export function useTriggers(flow: string) {
  return useQuery({
    queryKey: [LIST, flow],
    queryFn: () => unwrap(client.GET("/api/flows/{id}/triggers/", { params: at(flow) })),
    refetchInterval: REFRESH_MS,
  });
}

export function useTimes(query: Timing) {
  return useQuery({
    queryKey: ["times", query],
    queryFn: () => unwrap(client.GET("/api/triggers/times/", { params: { query } })),
    enabled: query.cron.trim() !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

export function createTrigger(flow: string, body: Schemas["NewTrigger"]) {
  return listed(unwrap(client.POST("/api/flows/{id}/triggers/", { params: at(flow), body })), LIST);
}

export function updateTrigger(id: string, body: Schemas["PatchedTriggerSettings"]) {
  return listed(unwrap(client.PATCH("/api/triggers/{id}/", { params: at(id), body })), LIST);
}

export function replaceAddress(id: string) {
  return listed(unwrap(client.POST("/api/triggers/{id}/address/", { params: at(id) })), LIST);
}

export function deleteTrigger(id: string) {
  return listed(unwrap(client.DELETE("/api/triggers/{id}/", { params: at(id) })), LIST);
}

export function publishForTriggers(flow: string, revision: number) {
  return listed(publishFlow(flow, revision), LIST);
}
