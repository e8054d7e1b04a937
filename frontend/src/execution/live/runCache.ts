import type { Query, QueryClient } from "@tanstack/react-query";
import { runQuery } from "../queries";
import { applyToRun, type RunMessage, type RunState } from "./messages";
import { isStale, type QueryParams } from "./staleness";
import { throttled } from "./throttled";

// Rows may follow every message, which come ten times a second. The rest is read at a glance.
const ROWS_MS = 80;
const OTHERS_MS = 250;

const refreshers = new WeakMap<Query, () => void>();

/** Each query has a pace of its own, so that a slow search holds up neither the drawer nor the map. */
function refresh(cache: QueryClient, query: Query): void {
  const only = { queryKey: query.queryKey, exact: true };
  const work = async () => {
    // An answer already on its way may predate the change, so it is awaited and then asked for again.
    await cache.refetchQueries({ ...only, fetchStatus: "fetching" }, { cancelRefetch: false });
    // A hidden tab fetches what is stale when it is shown again.
    await cache.invalidateQueries({ ...only, refetchType: document.hidden ? "none" : "active" });
  };
  const request =
    refreshers.get(query) ?? throttled(work, query.queryKey[2] === "rows" ? ROWS_MS : OTHERS_MS);
  refreshers.set(query, request);
  request();
}

/** Keeps what is cached of one run in step with its socket. */
export function runCache(cache: QueryClient, runId: string) {
  const { queryKey } = runQuery(runId);
  const queries = () => cache.getQueryCache().findAll({ queryKey: ["run", runId] });
  let latest: RunState | undefined;

  function catchUp(): void {
    const run = cache.getQueryData(queryKey);
    if (run && latest && latest.seq > run.seq) cache.setQueryData(queryKey, applyToRun(run, latest));
  }

  const stop = cache.getQueryCache().subscribe((event) => {
    if (event.type === "updated" && event.action.type === "success" && !event.action.manual) catchUp();
  });

  function refreshAll(): void {
    for (const query of queries()) refresh(cache, query);
  }

  function receive(now: RunMessage): void {
    const run = cache.getQueryData(queryKey);
    if (!run) return;
    const news = { before: latest ?? run, now, outline: run.outline };
    latest = now;
    catchUp();
    for (const query of queries()) {
      const [, , part, asked = {}] = query.queryKey;
      if (isStale(part, asked as QueryParams, news)) refresh(cache, query);
    }
  }

  return { receive, refreshAll, stop };
}
