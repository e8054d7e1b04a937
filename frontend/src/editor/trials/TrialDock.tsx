import { lazy } from "react";
import { OnDemand } from "../../ui/OnDemand";
import { useRunning } from "../running/store";

const TrialPanel = lazy(() => import("./TrialPanel"));

/** The trial table, which takes no room and no script until the flow has been tried. */
export function TrialDock() {
  const wasTried = useRunning(({ trials, tableRequest }) => trials?.has_table || tableRequest !== undefined);
  return <OnDemand>{wasTried && <TrialPanel />}</OnDemand>;
}
