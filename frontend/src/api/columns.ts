import { at, client, unwrap } from "./client";
import type { Schemas } from "./types";

export type ColumnChoices = Schemas["ColumnChoices"];
/** Names and visibility change key by key, and null takes one back. */
export type ColumnChange = Schemas["PatchedColumnChange"];

const PATH = "/api/runs/{id}/columns/";
const paramsOf = (id: string, step: string) => ({ ...at(id), query: { step } });

export function getColumnChoices(id: string, step: string) {
  return unwrap(client.GET(PATH, { params: paramsOf(id, step) }));
}

export function changeColumnChoices(id: string, step: string, change: ColumnChange | "reset") {
  const params = paramsOf(id, step);
  return unwrap(
    change === "reset" ? client.DELETE(PATH, { params }) : client.PATCH(PATH, { params, body: change }),
  );
}
