import { client, unwrap } from "./client";
import type { operations } from "./schema";
import type { Ask } from "./types";

export type AskQuery = NonNullable<operations["asks_list"]["parameters"]["query"]>;

export function listAsks(query: AskQuery) {
  return unwrap(client.GET("/api/asks/", { params: { query } }));
}

/** What a person gives: a text, or the JSON of a form's fields. Where there are exits, it approves unless it rejects. */
export interface Reply {
  text: string;
  rejects?: true;
}

export function answerAsks(
  ids: Ask["id"][],
  { text, rejects }: Reply,
  how: Pick<RequestInit, "signal" | "keepalive">,
) {
  const body = rejects ? { ids, exit: "reject" as const } : { ids, answer: text };
  return unwrap(client.POST("/api/asks/answer/", { body, ...how }));
}

export function checkAnswer(id: Ask["id"], answer: string, signal: AbortSignal) {
  return unwrap(client.POST("/api/asks/{id}/check/", { params: { path: { id } }, body: { answer }, signal }));
}
