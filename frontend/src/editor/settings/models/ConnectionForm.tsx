import { lazy } from "react";
import type { Connection } from "../../../api/types";
import { OnDemand } from "../../../ui/OnDemand";
import { useModels } from "./useModels";

const ConnectionDialog = lazy(async () => ({
  default: (await import("../../../connections/ConnectionDialog")).ConnectionDialog,
}));

/** The Connections page's form, for this flow's workspace. */
export function ConnectionForm({ stored, onClose }: { stored?: Connection; onClose: () => void }) {
  const { workspace } = useModels();
  return (
    <OnDemand>
      <ConnectionDialog stored={stored} workspaces={[{ id: workspace, name: "" }]} onClose={onClose} />
    </OnDemand>
  );
}
