import { useThrottledValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { getPreview } from "../../../api/trials";
import type { FlowNode } from "../../document/model";
import { useQuestion } from "../useScope";

const TYPING_PACE_MS = 250;

/** The step as filled in for the chosen item, and its result. It follows the step's own settings as they are typed. */
export function usePreview(node: FlowNode) {
  const { flowId, key, ask } = useQuestion(node.id);
  const settings = useThrottledValue(JSON.stringify([node.config, node.guardrail]), TYPING_PACE_MS);
  return useQuery({
    queryKey: ["preview", ...key, settings],
    queryFn: ({ signal }) => getPreview(flowId, ask(), signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
