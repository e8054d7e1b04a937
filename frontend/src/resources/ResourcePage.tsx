import { Button, Group, Paper, Text, Title } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { type LucideIcon, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSession } from "../api/account";
import { Page, usePageTitle } from "../shell/Page";
import { useRoles } from "../shell/workspaces";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import type { CardActions } from "./ResourceCard";

type Open<Resource> = { kind: "edit"; stored?: Resource } | { kind: "delete"; stored: Resource };

/** Which dialog is open over a list of connections or secrets, and what each card offers. */
export function useResourceList<Resource extends { can_edit: boolean }>() {
  const workspaces = useSession().data?.workspaces ?? [];
  const [dialog, setDialog] = useState<Open<Resource>>();
  return {
    dialog,
    add: () => setDialog({ kind: "edit" }),
    close: () => setDialog(undefined),
    actionsFor: (stored: Resource): CardActions =>
      stored.can_edit
        ? {
            onEdit: () => setDialog({ kind: "edit", stored }),
            onDelete: () => setDialog({ kind: "delete", stored }),
          }
        : {},
    /** Empty for someone who has only one workspace. */
    placeOf: (workspace?: number | null) =>
      (workspaces.length > 1 && workspaces.find(({ id }) => id === workspace)?.name) || "",
  };
}

interface Props {
  noun: "connection" | "secret";
  title: string;
  about: string;
  queries: UseQueryResult[];
  /** What an editor is shown in place of the list, if there is nothing in it. */
  invitation: { icon: LucideIcon; title: string; text: string } | false;
  onAdd: () => void;
  children: ReactNode;
}

/** The page of the connections, or of the secrets. */
export function ResourcePage({ noun, title, about, queries, invitation, onAdd, children }: Props) {
  usePageTitle(title);
  const failed = queries.find(({ error }) => error);
  const add = useRoles().editable.length > 0 && (
    <Button leftSection={<Plus size={15} />} onClick={onAdd}>
      Add {noun}
    </Button>
  );
  return (
    <Page section={`${noun}s`}>
      <Group justify="space-between" align="start">
        <div>
          <Title order={1}>{title}</Title>
          <Text c="dimmed" size="sm" mt={4}>
            {about}
          </Text>
        </div>
        {!invitation && add}
      </Group>
      {failed?.error && <ErrorNotice error={failed.error} onRetry={failed.refetch} />}
      {queries.some(({ isPending }) => isPending) && <Loading />}
      {invitation && (
        <Paper withBorder>
          <EmptyState icon={invitation.icon} title={add ? invitation.title : `No ${noun}s yet`} actions={add}>
            {add ? invitation.text : "Those that the editors of your workspace add will appear here."}
          </EmptyState>
        </Paper>
      )}
      {children}
    </Page>
  );
}
