import { Button, Code, Text } from "@mantine/core";
import { Link, Navigate, useParams, useSearchParams } from "react-router";
import { logIn, setUp, useSession } from "../api/account";
import { nextPath } from "../api/nextPath";
import { AuthCard, CredentialsForm } from "./CredentialsForm";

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

export function SetupPage() {
  const { token = "" } = useParams();
  const session = useSession().data;
  if (session?.user) return <Navigate to="/" replace />;
  if (session && !session.needs_setup) {
    return (
      <AuthCard title="This link has been used">
        <Text c="dimmed">The first account already exists.</Text>
        <Button component={Link} to="/login">
          Log in
        </Button>
      </AuthCard>
    );
  }
  return (
    <AuthCard title="Create the first account">
      <Text c="dimmed">It manages this studio and can add other people later.</Text>
      <CredentialsForm
        action="Create account"
        passwordUse="new-password"
        onSubmit={(credentials) => setUp({ token, ...credentials })}
      />
    </AuthCard>
  );
}
