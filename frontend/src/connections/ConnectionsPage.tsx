import { Plug } from "lucide-react";
import {
  deleteConnection,
  testConnection,
  testEnvironmentConnection,
  useConnections,
  useEnvironmentConnection,
} from "../api/connections";
import type { Connection } from "../api/types";
import { useRoles } from "../shell/useRoles";
import { DeleteDialog } from "../stored/DeleteDialog";
import { StoredPage } from "../stored/StoredPage";
import { useStoredList } from "../stored/useStoredList";
import { ConnectionCard } from "./ConnectionCard";
import { ConnectionDialog } from "./ConnectionDialog";
import { describeTerms } from "./terms";

const INVITATION = {
  icon: Plug,
  title: "Connect a model",
  text: "Use OpenAI, OpenRouter, or a model on your own machine with Ollama, llama.cpp or vLLM. The first connection becomes the default.",
};

function describeLoss({ is_default }: Connection): string {
  const successor = is_default
    ? " The next connection, if there is one, becomes the default for new runs."
    : "";
  return `Steps that name it cannot run until you pick another.${successor}`;
}

export function ConnectionsPage() {
  const connections = useConnections();
  const environment = useEnvironmentConnection();
  const { editable } = useRoles();
  const { dialog, add, close, actionsFor, placeOf } = useStoredList<Connection>();
  return (
    <StoredPage
      noun="connection"
      title="Connections"
      about="The servers that model steps call. A step that names no connection uses the default."
      queries={[connections, environment]}
      invitation={connections.data?.length === 0 && environment.data === null && INVITATION}
      onAdd={add}
    >
      {environment.data && (
        <ConnectionCard
          connection={{ ...environment.data, name: "From the environment", is_default: true }}
          terms={["Set by OPENAI_BASE_URL, OPENAI_API_KEY and LOOPSTUDIO_MODEL where the studio starts"]}
          onTest={editable.length > 0 ? testEnvironmentConnection : undefined}
        />
      )}
      {connections.data?.map((stored) => (
        <ConnectionCard
          key={stored.id}
          connection={stored}
          terms={[placeOf(stored.workspace), ...describeTerms(stored)]}
          onTest={
            stored.can_edit ? () => testConnection(stored.id, { base_url: stored.base_url }) : undefined
          }
          {...actionsFor(stored)}
        />
      ))}
      {dialog?.kind === "edit" && (
        <ConnectionDialog stored={dialog.stored} workspaces={editable} onClose={close} />
      )}
      {dialog?.kind === "delete" && (
        <DeleteDialog
          name={dialog.stored.name}
          consequence={describeLoss(dialog.stored)}
          onDelete={(force) => deleteConnection(dialog.stored.id, force)}
          onClose={close}
        />
      )}
    </StoredPage>
  );
}
