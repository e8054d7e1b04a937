import { lazy } from "react";
import { OnDemand } from "../../ui/OnDemand";
import { useEditorState } from "../state/editor";

const WatchedRun = lazy(() => import("./WatchedRun"));

/** Shows the editor's watched run on the canvas, if it has one. */
export function RunControl() {
  const runId = useEditorState(({ watched }) => watched?.run);
  if (!runId) return null;
  return (
    <OnDemand fallback={null}>
      <WatchedRun key={runId} runId={runId} />
    </OnDemand>
  );
}
