import { useEffect } from "react";
import { useLiveRun } from "../../run/live/useLiveRun";
import { useEditorState } from "../state/editor";
import { NO_OVERLAY } from "./overlay";
import { useOverlayStore } from "./store";

function Watched({ runId }: { runId: string }) {
  const { show } = useOverlayStore();
  const { run } = useLiveRun(runId);
  useEffect(() => {
    if (!run) return;
    const about = { isTrial: run.trial !== null, runStatus: run.status };
    const loops = Object.entries(run.loops).map(([id, counts]) => [id, { ...counts, ...about }] as const);
    show({ ...NO_OVERLAY, loops: new Map(loops) });
    return () => show(NO_OVERLAY);
  }, [run, show]);
  return null;
}

/** Feeds the cards' marks from the watched run. */
export function RunControl() {
  const runId = useEditorState(({ watched }) => watched?.run);
  return runId ? <Watched key={runId} runId={runId} /> : null;
}
