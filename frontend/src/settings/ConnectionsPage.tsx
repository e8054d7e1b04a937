import { Button, Group, Paper, Text, Title } from "@mantine/core";
import { Plug, Plus } from "lucide-react";
import { useState } from "react";
import {
  testConnection,
  testEnvironmentConnection,
  useConnections,
  useEnvironmentConnection,
} from "../api/connections";
import { useSession } from "../api/session";
import type { Connection } from "../api/types";
import { Page } from "../shell/Page";
import { usePageTitle } from "../shell/pageTitle";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { ConnectionCard } from "./ConnectionCard";
import { ConnectionDialog } from "./ConnectionDialog";
import { DeleteConnectionDialog } from "./DeleteConnectionDialog";
import { describeTerms } from "./terms";

type Dialog = { kind: "edit"; stored?: Connection } | { kind: "delete"; stored: Connection };

export default function ConnectionsPage() {
  const connections = useConnections();
  const environment = useEnvironmentConnection();
  const workspaces = useSession().data?.workspaces ?? [];
  const editable = workspaces.filter(({ role }) => role === "editor");
  const [dialog, setDialog] = useState<Dialog>();
  usePageTitle("Connections");

  const close = () => setDialog(undefined);
  const failed = [connections, environment].find(({ error }) => error);
  const empty = connections.data?.length === 0 && environment.data === null;
  const add = editable.length > 0 && (
    <Button leftSection={<Plus size={15} />} onClick={() => setDialog({ kind: "edit" })}>
      Add connection
    </Button>
  );
  const placeOf = ({ workspace }: Connection) =>
    workspaces.length > 1 ? workspaces.filter(({ id }) => id === workspace).map(({ name }) => name) : [];

  return (
    <Page>
      <Group justify="space-between" align="start">
        <div>
          <Title order={1}>Connections</Title>
          <Text c="dimmed" size="sm" mt={4}>
            The servers that model steps call. A step that names no connection uses the default.
          </Text>
        </div>
        {!empty && add}
      </Group>
      {failed?.error && <ErrorNotice error={failed.error} onRetry={failed.refetch} />}
      {(connections.isPending || environment.isPending) && <Loading />}
      {empty && (
        <Paper withBorder>
          <EmptyState icon={Plug} title={add ? "Connect a model" : "No connections yet"} actions={add}>
            {add
              ? "Use OpenAI, OpenRouter, or a model on your own machine with Ollama, llama.cpp or vLLM. The first connection becomes the default."
              : "Those that the editors of your workspace add will appear here."}
          </EmptyState>
        </Paper>
      )}
      {environment.data && (
        <ConnectionCard
          connection={{ ...environment.data, name: "From the environment", is_default: true }}
          terms={["Set by OPENAI_BASE_URL, OPENAI_API_KEY and LOOPSTUDIO_MODEL where the studio starts"]}
          onTest={add ? testEnvironmentConnection : undefined}
        />
      )}
      {connections.data?.map((stored) => (
        <ConnectionCard
          key={stored.id}
          connection={stored}
          terms={[...placeOf(stored), ...describeTerms(stored)]}
          {...(stored.can_edit && {
            onTest: () => testConnection(stored.id, { base_url: stored.base_url }),
            onEdit: () => setDialog({ kind: "edit", stored }),
            onDelete: () => setDialog({ kind: "delete", stored }),
          })}
        />
      ))}
      {dialog?.kind === "edit" && (
        <ConnectionDialog stored={dialog.stored} workspaces={editable} onClose={close} />
      )}
      {dialog?.kind === "delete" && <DeleteConnectionDialog stored={dialog.stored} onClose={close} />}
    </Page>
  );
}
