import { Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useSession } from "../api/account";
import { DigestSwitch } from "../notifications/DigestSwitch";
import { Page, usePageTitle } from "../shell/Page";
import { ROLES, useRoles } from "../shell/workspaces";
import { AddressForm } from "./AddressForm";
import { PasswordForm } from "./PasswordForm";
import { Tokens } from "./Tokens";

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Paper component="section" aria-label={title} withBorder p="md" maw={720}>
      <Stack gap="sm">
        <Title order={2}>{title}</Title>
        {children}
      </Stack>
    </Paper>
  );
}

export function AccountPage() {
  const { user, workspaces = [] } = useSession().data ?? {};
  const { answers } = useRoles();
  usePageTitle("Account");
  if (!user) return null;
  return (
    <Page>
      <Title order={1}>Account of {user.username}</Title>
      <Part title="Roles">
        {user.is_administrator && <Text size="sm">As an administrator you are an editor everywhere.</Text>}
        {workspaces.length === 0 && (
          <Text size="sm">You are in no workspace. An editor can send you an invitation to theirs.</Text>
        )}
        {workspaces.map(({ id, name, role }) => (
          <Text key={id} size="sm">
            <b>{name}</b>: {role}. You can {ROLES[role]}.
          </Text>
        ))}
      </Part>
      <Part title="Mail">
        <AddressForm saved={user.email} />
        {answers && <DigestSwitch />}
      </Part>
      <Part title="Password">
        <PasswordForm username={user.username} />
      </Part>
      <Part title="API tokens">
        <Tokens />
      </Part>
    </Page>
  );
}
