import { Plug } from "lucide-react";
import {
  deleteConnection,
  testConnection,
  testEnvironmentConnection,
  useConnections,
  useEnvironmentConnection,
} from "../api/connections";
import type { Connection } from "../api/types";
import { DeleteDialog } from "../resources/DeleteDialog";
import { ResourcePage, useResourceList } from "../resources/ResourcePage";
import { useRoles } from "../shell/workspaces";
import { formatPlural } from "../ui/format";
import { ConnectionCard } from "./ConnectionCard";
import { ConnectionDialog } from "./ConnectionDialog";
import { MailSection } from "./MailSection";

const dollars = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  maximumFractionDigits: 6,
}).format;

/** A connection's limits and price, as short phrases. */
function describeConnection(connection: Connection): string[] {
  const { requests_per_minute, tokens_per_minute, input_price, output_price } = connection;
  const terms = [];
  if (requests_per_minute) terms.push(`${formatPlural(requests_per_minute, "request")} a minute`);
  if (tokens_per_minute) terms.push(`${formatPlural(tokens_per_minute, "token")} a minute`);
  if (input_price === 0 && output_price === 0) terms.push("Free");
  else if (input_price !== null && output_price !== null) {
    terms.push(`${dollars(input_price)} in, ${dollars(output_price)} out per million tokens`);
  }
  return terms;
}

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
  const { dialog, add, close, actionsFor, placeOf } = useResourceList<Connection>();
  return (
    <ResourcePage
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
          terms={[placeOf(stored.workspace), ...describeConnection(stored)]}
          onTest={
            stored.can_edit ? () => testConnection(stored.id, { base_url: stored.base_url }) : undefined
          }
          {...actionsFor(stored)}
        />
      ))}
      {connections.data && <MailSection />}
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
    </ResourcePage>
  );
}
