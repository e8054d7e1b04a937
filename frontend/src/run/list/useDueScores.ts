import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { getScore, type ListedRun } from "../../api/scores";

/**
 * Has the server work out the scores that a list lacks, which then come with the list. Each reads a whole run, so they
 * go one at a time. Gives the runs whose score could not be had.
 */
export function useDueScores(runs: ListedRun[]): ReadonlySet<string> {
  const queryClient = useQueryClient();
  const [failed, setFailed] = useState<ReadonlySet<string>>(new Set());
  const next = runs.find(({ id, score_is_due }) => score_is_due && !failed.has(id))?.id;
  useQuery({
    queryKey: ["due score", next],
    enabled: next !== undefined,
    gcTime: 0,
    // It stays due if someone corrects a cell meanwhile.
    refetchInterval: 5000,
    queryFn: async () => {
      if (next === undefined) return null;
      await getScore(next).catch(() => setFailed((known) => new Set(known).add(next)));
      await queryClient.invalidateQueries({ queryKey: ["runs"] });
      return null;
    },
  });
  return failed;
}
