import { client, unwrap } from "./client";
import type { operations } from "./schema";
import type { Ask } from "./types";

export type AskQuery = NonNullable<operations["asks_list"]["parameters"]["query"]>;

export function listAsks(query: AskQuery) {
  return unwrap(client.GET("/api/asks/", { params: { query } }));
}

export function answerAsks(ids: Ask["id"][], answer: string, how: Pick<RequestInit, "signal" | "keepalive">) {
  return unwrap(client.POST("/api/asks/answer/", { body: { ids, answer }, ...how }));
}
