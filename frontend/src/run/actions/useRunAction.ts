import { useMutation, useQueryClient } from "@tanstack/react-query";
import { partKey } from "../queries";

/** Reads the run again afterwards: its caps are not on the socket, and a refusal means the page was behind. */
export function useRunAction(runId: string, act: (runId: string) => Promise<unknown>) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: () => act(runId),
    onSettled: () => queryClient.invalidateQueries({ queryKey: partKey(runId, "summary") }),
  });
}
