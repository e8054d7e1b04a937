import { Code, Text } from "@mantine/core";
import { useSearchParams } from "react-router";
import { logIn, useSession } from "../api/session";
import { AuthCard } from "./AuthCard";
import { CredentialsForm } from "./CredentialsForm";
import { nextPath } from "./nextPath";

export function LoginPage() {
  const [params] = useSearchParams();
  if (useSession().data?.needs_setup) {
    return (
      <AuthCard title="No account exists yet">
        <Text c="dimmed">
          Open the one-time link that <Code>make run</Code> or <Code>loopstudio serve</Code> printed in your
          terminal. It creates the first account.
        </Text>
      </AuthCard>
    );
  }
  return (
    <AuthCard title="Log in to Loop Studio">
      <CredentialsForm
        action="Log in"
        passwordUse="current-password"
        onSubmit={async (credentials) => {
          await logIn(credentials);
          // A full load drops what an earlier account had fetched, and also reaches the admin's pages.
          window.location.replace(nextPath(params.get("next")) + window.location.hash);
        }}
      />
    </AuthCard>
  );
}
