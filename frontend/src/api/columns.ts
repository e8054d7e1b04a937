import { at, client, unwrap } from "./client";
import type { Schemas } from "./types";

export type ColumnChoices = Schemas["ColumnChoices"];
/** Names and visibility change key by key, and null takes one back. */
export type ColumnChange = Schemas["PatchedColumnChange"];

const PATH = "/api/runs/{id}/columns/";
const paramsOf = (id: string, loop: string) => ({ ...at(id), query: { loop } });

export function getColumnChoices(id: string, loop: string) {
  return unwrap(client.GET(PATH, { params: paramsOf(id, loop) }));
}

export function changeColumnChoices(id: string, loop: string, change: ColumnChange | "reset") {
  const params = paramsOf(id, loop);
  return unwrap(
    change === "reset" ? client.DELETE(PATH, { params }) : client.PATCH(PATH, { params, body: change }),
  );
}
