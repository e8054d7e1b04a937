import { Button, Group, NativeSelect, Stack, Text, Title } from "@mantine/core";
import { Mail } from "lucide-react";
import { useState } from "react";
import {
  deleteMailConnection,
  type MailConnection,
  testMailConnection,
  useMailConnection,
} from "../api/mail";
import { useAction } from "../api/useAction";
import { DeleteDialog } from "../resources/DeleteDialog";
import { type CardActions, ResourceCard } from "../resources/ResourceCard";
import { useRoles, useWorkspace } from "../shell/workspaces";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatPlural } from "../ui/format";
import { MailDialog, SECURITIES } from "./MailDialog";
import { MailTestResult } from "./MailTestResult";

/** The mail server of one of the workspaces in which the person is an editor. */
export function MailSection() {
  const { editable } = useRoles();
  const home = useWorkspace().id;
  const [picked, pick] = useState<number>();
  const workspace = editable.find(({ id }) => id === (picked ?? home)) ?? editable[0];
  if (!workspace) return null;
  const picker = (editable.length > 1 || workspace.id !== home) && (
    <NativeSelect
      aria-label="Workspace"
      size="xs"
      data={editable.map(({ id, name }) => ({ value: String(id), label: name }))}
      value={workspace.id}
      onChange={(event) => pick(Number(event.target.value))}
    />
  );
  return (
    <Stack component="section" aria-label="Mail" gap="xs" mt="lg">
      <Group gap="sm">
        <Title order={2}>Mail</Title>
        {picker}
      </Group>
      <WorkspaceMail key={workspace.id} workspace={workspace.id} />
    </Stack>
  );
}

function WorkspaceMail({ workspace }: { workspace: number }) {
  const { data: connection, error, refetch } = useMailConnection(workspace);
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const stored = connection && !connection.from_environment ? connection : undefined;
  const edit = () => setDialog("edit");
  const close = () => setDialog(undefined);
  return (
    <>
      <Group justify="space-between" gap="xs">
        <Text c="dimmed" size="sm">
          Only needed for Send email steps, and for notifications by mail.
        </Text>
        {connection !== undefined && !stored && (
          <Button variant="default" size="xs" onClick={edit}>
            {connection ? "Use another server" : "Add mail server"}
          </Button>
        )}
      </Group>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {connection && (
        <MailCard
          key={String(connection.from_environment)}
          workspace={workspace}
          connection={connection}
          onEdit={stored && edit}
          onDelete={stored && (() => setDialog("delete"))}
        />
      )}
      {dialog === "edit" && <MailDialog workspace={workspace} stored={stored} onClose={close} />}
      {dialog === "delete" && (
        <DeleteDialog
          name={stored?.host ?? "Mail server"}
          consequence="Send email steps and notifications can no longer send through it."
          onDelete={(force) => deleteMailConnection(workspace, force)}
          onClose={close}
        />
      )}
    </>
  );
}

interface CardProps extends CardActions {
  workspace: number;
  connection: MailConnection;
}

function MailCard({ workspace, connection, onEdit, onDelete }: CardProps) {
  const { host, port, security, user, sender, messages_per_minute, from_environment, fault } = connection;
  const test = useAction({ mutationFn: (send: boolean) => testMailConnection(workspace, { send }) });
  const afterReset = (act?: () => void) =>
    act &&
    (() => {
      test.reset();
      act();
    });
  return (
    <ResourceCard
      name={host || "Mail server"}
      icon={Mail}
      color="blue"
      facts={[
        [sender && `From ${sender}`, `${formatPlural(messages_per_minute, "mail")} a minute`],
        [`Port ${port}`, SECURITIES[security].label, user ? `Logs in as ${user}` : "No login"],
        [from_environment ? "Set by the LOOPSTUDIO_SMTP_ variables where the studio starts" : ""],
      ]}
      action={
        <Button variant="default" size="xs" loading={test.isPending} onClick={() => test.mutate(false)}>
          Test
        </Button>
      }
      onEdit={afterReset(onEdit)}
      onDelete={afterReset(onDelete)}
    >
      {fault && !test.data && <ErrorNotice error={new Error(fault)} />}
      {test.error && <ErrorNotice error={test.error} />}
      {test.data && <MailTestResult result={test.data} onSend={() => test.mutate(true)} />}
    </ResourceCard>
  );
}
