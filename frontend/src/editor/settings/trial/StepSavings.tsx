import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { getSavings } from "../../../api/trials";
import { Savings } from "../../running/Savings";
import { useEditor, useSaveState } from "../../state/editor";
import classes from "./trial.module.css";

/** Those of one Model step, going by that trial. The estimate stands without them, so a failure shows nothing. */
export default function StepSavings({ node, trial }: { node: string; trial: string }) {
  const { flowId, saver } = useEditor();
  const { revision } = useSaveState(({ saved }) => saved);
  const { data, isPlaceholderData } = useQuery({
    queryKey: ["savings", flowId, revision, trial],
    queryFn: ({ signal }) => getSavings(flowId, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const savings = data?.filter((each) => each.node === node) ?? [];
  if (!savings.length) return null;
  return (
    <div className={classes.savings}>
      <Savings savings={savings} isBehind={isPlaceholderData} onChanged={saver.flush} />
    </div>
  );
}
