import { Button, Text } from "@mantine/core";
import { Plug } from "lucide-react";
import { lazy } from "react";
import { useConnections, useEnvironmentConnection } from "../../api/connections";
import type { Connection } from "../../api/types";
import { OnDemand } from "../../ui/OnDemand";
import { useSaveState } from "../state/editor";
import classes from "./forms.module.css";

/** The connections that this flow's steps can use. */
export function useModels() {
  const workspace = useSaveState(({ saved }) => saved.workspace);
  const all = useConnections();
  const environment = useEnvironmentConnection();
  const stored = (all.data ?? []).filter((connection) => connection.workspace === workspace);
  const isLoaded = all.isSuccess && environment.isSuccess;
  const isLacking = isLoaded && !stored.length && (!environment.data || environment.data.fault !== null);
  return {
    workspace,
    stored,
    environment: environment.data,
    isLoaded,
    isLacking,
    error: all.error ?? environment.error,
  };
}

const ConnectionDialog = lazy(async () => ({
  default: (await import("../../connections/ConnectionDialog")).ConnectionDialog,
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

export function NoModel({ onConnect }: { onConnect: () => void }) {
  return (
    <div className={classes.lack}>
      <Text size="sm">No model is connected yet.</Text>
      <Button
        size="xs"
        flex="none"
        className={classes.editing}
        leftSection={<Plug size={14} />}
        onClick={onConnect}
      >
        Connect a model
      </Button>
    </div>
  );
}
