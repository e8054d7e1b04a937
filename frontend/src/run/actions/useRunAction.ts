import { useQueryClient } from "@tanstack/react-query";
import { useAction } from "../../api/useAction";
import { partKey } from "../../execution/queries";

/** Reads the run again afterwards: its caps are not on the socket, and a refusal means the page was behind. */
export function useRunAction<Given = void>(
  runId: string,
  act: (runId: string, given: Given) => Promise<unknown>,
) {
  const queryClient = useQueryClient();
  return useAction({
    mutationFn: (given: Given) => act(runId, given),
    onSettled: () => queryClient.invalidateQueries({ queryKey: partKey(runId, "summary") }),
  });
}
