import { useEffect, useRef } from "react";
import type { RunStatus } from "../../api/types";

const SHORTEST_REST_MS = 2000;
// Each answer reads every item, and must leave the machine to the run most of the time.
const REST_PER_WORK = 5;

interface Query {
  isFetching: boolean;
  refetch: () => unknown;
}

/** Asks a costly query again now and then while a run moves, and once more when it has stopped. */
export function useRefetchWhileRunning({ isFetching, refetch }: Query, status: RunStatus) {
  const asked = useRef({ at: performance.now(), status });
  useEffect(() => {
    if (isFetching) {
      asked.current.at = performance.now();
      return;
    }
    const isBehind = asked.current.status !== status;
    if (!isBehind && status !== "running") return;
    const rest = Math.max(SHORTEST_REST_MS, REST_PER_WORK * (performance.now() - asked.current.at));
    const timer = setTimeout(
      () => {
        asked.current.status = status;
        refetch();
      },
      isBehind ? 0 : rest,
    );
    return () => clearTimeout(timer);
  }, [isFetching, refetch, status]);
}
