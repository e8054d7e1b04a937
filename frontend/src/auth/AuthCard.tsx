import { Center, Paper, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useSession } from "../api/session";
import logo from "../shell/logo.svg";
import { usePageTitle } from "../shell/pageTitle";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";

/** Holds its form back until the session has loaded, which is what sets the CSRF cookie. */
export function AuthCard({ title, children }: { title: string; children: ReactNode }) {
  const session = useSession();
  usePageTitle(title);
  return (
    <Center component="main" mih="100%" p="md" bg="var(--app-sunken)">
      <Paper withBorder shadow="xs" radius="lg" p="xl" w={400} maw="100%">
        <Stack>
          <img src={logo} alt="Loop Studio" width={40} height={40} />
          <Title order={1}>{title}</Title>
          {session.isPending && <Loading />}
          {session.isError && <ErrorNotice error={session.error} onRetry={session.refetch} />}
          {session.isSuccess && children}
        </Stack>
      </Paper>
    </Center>
  );
}
