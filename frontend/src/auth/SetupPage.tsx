import { Button, Text } from "@mantine/core";
import { Link, Navigate, useParams } from "react-router";
import { setUp, useSession } from "../api/session";
import { AuthCard } from "./AuthCard";
import { CredentialsForm } from "./CredentialsForm";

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
