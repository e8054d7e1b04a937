import { useConnections, useEnvironmentConnection } from "../../../api/connections";
import { useSaveState } from "../../state/editor";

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
