import type { QueryClient } from "@tanstack/react-query";
import type { Pass } from "../../api/runs";
import { type Part, partKey, type RowPage, runQuery } from "../queries";
import { applyToCells, applyToRun, type Change, type RunMessage, touchesPage } from "./messages";
import { paced } from "./paced";

/** Keeps what is cached of one run in step with its socket. */
export function runCache(cache: QueryClient, runId: string) {
  const filter = (part: Part) => ({ queryKey: partKey(runId, part) });

  // An answer already on its way may predate the change, so it is awaited and then asked for again.
  const refresher = (part: Part, restMs: number) =>
    paced(async () => {
      await cache.refetchQueries({ ...filter(part), fetchStatus: "fetching" }, { cancelRefetch: false });
      await cache.invalidateQueries(filter(part));
    }, restMs);

  const summary = refresher("summary", 250);
  const map = refresher("map", 250);
  const rows = refresher("rows", 100);
  const failures = refresher("failures", 250);

  function refreshAll(): void {
    for (const part of [summary, map, rows, failures]) part.request();
  }

  function updateMaps(changes: Change[]): void {
    for (const [queryKey, data] of cache.getQueriesData<string>(filter("map"))) {
      // Changes laid over cells that have missed some would leave holes.
      const current = data !== undefined && !map.isOwed() && !cache.isFetching({ queryKey });
      const cells = current ? applyToCells(data, queryKey.at(-1) as Pass, changes) : null;
      if (cells === null) map.request();
      else cache.setQueryData(queryKey, cells);
    }
  }

  function receive(message: RunMessage): void {
    const { queryKey } = runQuery(runId);
    const before = cache.getQueryData(queryKey);
    if (!before) return;
    cache.setQueryData(queryKey, applyToRun(before, message));
    if (message.status !== before.status) refreshAll();
    if (message.overflow) for (const part of [map, rows, failures]) part.request();

    // Top-level steps are not in the message, and they finish while no loop is going.
    const looping = Object.values(message.loops).some(({ running, queued }) => running + queued > 0);
    const changes = message.iterations;
    // Nor are the questions.
    const asked = changes.some(({ status }) => status === "waiting");
    if (!looping || asked || cache.isFetching({ queryKey })) summary.request();

    const pages = cache.getQueriesData(filter("rows")).map(([key]) => key.at(-1) as RowPage);
    updateMaps(changes);
    if (pages.some((page) => touchesPage(page, changes))) rows.request();
    if (changes.some(({ status }) => status === "failed")) failures.request();
  }

  return { receive, refreshAll };
}
