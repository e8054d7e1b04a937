import type { QueryClient } from "@tanstack/react-query";
import type { Pass } from "../../api/runs";
import { type Part, partKey, runQuery } from "../queries";
import { applyToCells, applyToRun, type RunMessage } from "./messages";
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

  const refresh = {
    summary: refresher("summary", 250),
    map: refresher("map", 250),
    rows: refresher("rows", 100),
    failures: refresher("failures", 400),
  };

  function updateSummary(message: RunMessage): void {
    const { queryKey } = runQuery(runId);
    const before = cache.getQueryData(queryKey);
    if (!before) return;
    cache.setQueryData(queryKey, applyToRun(before, message));
    // Top-level steps are not in the message, and they finish while no loop is going.
    const looping = Object.values(message.loops).some(({ running, queued }) => running + queued > 0);
    if (before.status !== message.status || !looping || cache.isFetching({ queryKey })) refresh.summary();
  }

  function updateMaps(message: RunMessage): void {
    for (const [key, map] of cache.getQueriesData<{ pass: Pass; cells: string }>(filter("map"))) {
      const cells = map ? applyToCells(map.cells, map.pass, message.iterations) : null;
      if (cells !== null) cache.setQueryData(key, { ...map, cells });
      if (cells === null || message.overflow || cache.isFetching({ queryKey: key })) refresh.map();
    }
  }

  return {
    receive(message: RunMessage): void {
      updateSummary(message);
      updateMaps(message);
      refresh.rows();
      if (message.overflow || message.iterations.some(({ status }) => status === "failed"))
        refresh.failures();
    },
    refreshAll(): void {
      for (const trigger of Object.values(refresh)) trigger();
    },
  };
}
