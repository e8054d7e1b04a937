import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import { queryClient } from "./queryClient";
import type { Schemas } from "./types";

export type Trigger = Schemas["Trigger"];
export type FlowTriggers = Schemas["FlowTriggers"];
export type FlowInput = Schemas["FlowInput"];
export type Timing = { cron: string; time_zone: string };

const KEY = ["triggers"];
/** Often enough that a run which a trigger starts is seen to come and go. */
const REFRESH_MS = 2000;
const at = (id: string) => ({ path: { id } });

export function useTriggers(flow: string) {
  return useQuery({
    queryKey: [...KEY, flow],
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

export async function refreshing<T>(change: Promise<T>): Promise<T> {
  const result = await change;
  await queryClient.invalidateQueries({ queryKey: KEY });
  return result;
}

export function createTrigger(flow: string, body: Schemas["NewTrigger"]) {
  return refreshing(unwrap(client.POST("/api/flows/{id}/triggers/", { params: at(flow), body })));
}

export function updateTrigger(id: string, body: Schemas["PatchedTriggerSettings"]) {
  return refreshing(unwrap(client.PATCH("/api/triggers/{id}/", { params: at(id), body })));
}

export function replaceAddress(id: string) {
  return refreshing(unwrap(client.POST("/api/triggers/{id}/address/", { params: at(id) })));
}

export function deleteTrigger(id: string) {
  return refreshing(unwrap(client.DELETE("/api/triggers/{id}/", { params: at(id) })));
}
