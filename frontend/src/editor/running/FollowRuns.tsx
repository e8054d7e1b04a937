import { useQuery } from "@tanstack/react-query";
import { lazy, useEffect } from "react";
import { getSample, getTrials } from "../../api/trials";
import { hasEnded } from "../../execution/progress";
import { OnDemand } from "../../ui/OnDemand";
import { useEditor, useSaveState } from "../state/editor";
import { runningOf, useRunning } from "./store";

const RunSubscription = lazy(() => import("./RunSubscription"));

/** Keeps the editor up with the flow's runs, whichever tab started them, and watches the latest. */
export function FollowRuns() {
  const editor = useEditor();
  const { revision, attachments } = useSaveState((state) => state.saved);
  const resultsKey = useRunning((running) => running.resultsKey);
  const latest = useRunning(({ trials }) => trials?.latest);
  const { data: trials, isError } = useQuery({
    queryKey: ["trials", editor.flowId, revision, attachments, resultsKey],
    queryFn: () => getTrials(editor.flowId),
    gcTime: 0,
  });
  // How many rows any other sample has depends on the list, and so on the draft and its files.
  const followsList = useRunning(({ sample }) => !!sample && sample.kind !== "first");
  const { data: sample } = useQuery({
    queryKey: ["sample", editor.flowId, followsList && [revision, attachments]],
    queryFn: () => getSample(editor.flowId),
    gcTime: 0,
  });
  useEffect(() => {
    if (sample) runningOf(editor).setState({ sample });
  }, [editor, sample]);
  useEffect(() => {
    // Without an answer Run all still works, and says what is wrong if it cannot.
    if (trials || isError) runningOf(editor).setState({ isBehind: false, ...(trials && { trials }) });
  }, [editor, trials, isError]);
  useEffect(() => {
    if (latest?.id) editor.store.watch({ run: latest.id });
  }, [editor, latest?.id]);
  return (
    <OnDemand>
      {latest && !hasEnded(latest.status) && <RunSubscription key={latest.id} runId={latest.id} />}
    </OnDemand>
  );
}
