import { Button, Group, Paper, Text, Title } from "@mantine/core";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { type Secret, useEnvironmentSecrets, useSecrets } from "../api/secrets";
import { useSession } from "../api/session";
import { Page } from "../shell/Page";
import { usePageTitle } from "../shell/pageTitle";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { DeleteSecretDialog } from "./DeleteSecretDialog";
import { SecretCard } from "./SecretCard";
import { SecretDialog } from "./SecretDialog";

type Dialog = { kind: "edit"; stored?: Secret } | { kind: "delete"; stored: Secret };

function describeHosts(hosts: string[]): string {
  return hosts.length > 0 ? `Only for ${hosts.join(", ")}` : "For any host";
}

export default function SecretsPage() {
  const secrets = useSecrets();
  const environment = useEnvironmentSecrets();
  const workspaces = useSession().data?.workspaces ?? [];
  const editable = workspaces.filter(({ role }) => role === "editor");
  const [dialog, setDialog] = useState<Dialog>();
  usePageTitle("Secrets");

  const close = () => setDialog(undefined);
  const failed = [secrets, environment].find(({ error }) => error);
  const empty = secrets.data?.length === 0 && environment.data?.names.length === 0;
  const add = editable.length > 0 && (
    <Button leftSection={<Plus size={15} />} onClick={() => setDialog({ kind: "edit" })}>
      Add secret
    </Button>
  );
  const placeOf = (workspace?: number | null) =>
    workspaces.length > 1 ? workspaces.filter(({ id }) => id === workspace).map(({ name }) => name) : [];
  const isReplaced = (name: string) =>
    secrets.data?.some((stored) => stored.name === name && stored.workspace === environment.data?.workspace);

  return (
    <Page>
      <Group justify="space-between" align="start">
        <div>
          <Title order={1}>Secrets</Title>
          <Text c="dimmed" size="sm" mt={4}>
            Keys and tokens for HTTP requests. Flows and runs hold a secret’s name, never its value.
          </Text>
        </div>
        {!empty && add}
      </Group>
      {failed?.error && <ErrorNotice error={failed.error} onRetry={failed.refetch} />}
      {(secrets.isPending || environment.isPending) && <Loading />}
      {empty && (
        <Paper withBorder>
          <EmptyState icon={KeyRound} title="No secrets yet" actions={add}>
            {add
              ? "Keep a service’s key here, encrypted, and insert it in an HTTP request by its name."
              : "Those that the editors of your workspace add will appear here."}
          </EmptyState>
        </Paper>
      )}
      {secrets.data?.map((stored) => (
        <SecretCard
          key={stored.id}
          name={stored.name}
          facts={[...placeOf(stored.workspace), describeHosts(stored.hosts)]}
          fault={stored.fault}
          {...(stored.can_edit && {
            onEdit: () => setDialog({ kind: "edit", stored }),
            onDelete: () => setDialog({ kind: "delete", stored }),
          })}
        />
      ))}
      {environment.data?.names.map((name) => (
        <SecretCard
          key={name}
          name={name}
          facts={[
            ...placeOf(environment.data.workspace),
            isReplaced(name) ? "Not used, since a stored secret has its name" : describeHosts([]),
            `Set by LOOPSTUDIO_SECRET_${name} where the studio starts`,
          ]}
        />
      ))}
      {dialog?.kind === "edit" && (
        <SecretDialog stored={dialog.stored} workspaces={editable} onClose={close} />
      )}
      {dialog?.kind === "delete" && <DeleteSecretDialog stored={dialog.stored} onClose={close} />}
    </Page>
  );
}
