import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { chooseScoring, getScoring } from "../api/scores";
import { TRIAL_TABLE } from "../api/trialTable";
import { notifyError } from "../ui/ErrorNotice";

type Pair = { result: string; expected: string | null };

const SCORED: unknown[] = ["run", "runs", "insight", "comparison", TRIAL_TABLE];

/** Makes a pair of columns the flow's. Whatever a page has of the flow's runs is then asked for again. */
export function useChooseScoring(flowId: string, run: string, loop: string) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: (pair: Pair) => chooseScoring(flowId, { run, loop, ...pair }),
    // Two quick choices are saved in their order.
    scope: { id: `scoring ${flowId}` },
    onSuccess: () =>
      queryClient.invalidateQueries({ predicate: ({ queryKey }) => SCORED.includes(queryKey[0]) }),
    onError: notifyError,
  }).mutate;
}

/** Which result of a run's loop is scored, and against which column. */
export function useScoring(flowId: string, run: string, loop: string) {
  const { data } = useQuery({
    queryKey: ["run", run, "scoring", loop],
    queryFn: () => getScoring(flowId, { run, loop }),
  });
  return { data, choose: useChooseScoring(flowId, run, loop) };
}
