import { useThrottledValue } from "@mantine/hooks";
import { useEffect } from "react";
import { useLiveRun } from "../../execution/live/hooks";
import { finishedCount } from "../../execution/progress";
import { useEditor } from "../state/editor";
import { runningOf } from "./store";

const TRIAL_PAUSE_MS = 150;
// A full run ends items all the time, and hardly any of them is the one on show.
const FULL_RUN_PAUSE_MS = 2000;

/** Tells the editor when a run that is going has come further. */
export default function RunSubscription({ runId }: { runId: string }) {
  const editor = useEditor();
  const { run } = useLiveRun(runId);
  const done = Object.values(run?.loops ?? {}).map((counts) => finishedCount(counts) + counts.waiting);
  const progress = useThrottledValue(
    [run?.steps.length, ...done].join(),
    run && !run.trial ? FULL_RUN_PAUSE_MS : TRIAL_PAUSE_MS,
  );
  const status = run?.status;
  useEffect(() => {
    if (status) runningOf(editor).setState({ resultsKey: [runId, status, progress].join() });
  }, [editor, runId, status, progress]);
  return null;
}
