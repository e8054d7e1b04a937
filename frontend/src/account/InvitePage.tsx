import { Anchor, Button, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useLocation } from "react-router";
import { acceptInvitation, joinByInvitation, readInvitation, useSession } from "../api/account";
import { useAction } from "../api/useAction";
import { AuthCard, CredentialsForm } from "../auth/CredentialsForm";
import { ROLES } from "../shell/workspaces";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";

export function InvitePage() {
  const token = useLocation().hash.slice(1) || "none";
  const session = useSession().data;
  const { data: offer, error } = useQuery({
    queryKey: ["invitation", token],
    queryFn: () => readInvitation(token),
    // The session's answer sets the CSRF cookie.
    enabled: session !== undefined,
    staleTime: "static",
  });
  // A full load, which also takes the link out of the history.
  const enter = () => window.location.replace(offer?.form ? `/forms/${offer.form}` : "/");
  const join = useAction({ mutationFn: () => joinByInvitation(token), onSuccess: enter });

  if (!offer) {
    return (
      <AuthCard title="Invitation">
        {error ? <ErrorNotice error={error} /> : <Loading />}
        {error && (
          <Button component={Link} to="/" variant="default">
            Go to the studio
          </Button>
        )}
      </AuthCard>
    );
  }
  return (
    <AuthCard title={`Join ${offer.workspace}`}>
      <Text c="dimmed">
        As {offer.role === "editor" ? "an" : "a"} {offer.role} you can {ROLES[offer.role]}.
      </Text>
      {session?.user ? (
        <>
          {join.error && <ErrorNotice error={join.error} />}
          <Button loading={join.isPending} onClick={() => join.mutate()}>
            Join as {session.user.username}
          </Button>
          {join.error && (
            <Button variant="default" onClick={enter}>
              {offer.form ? "Open the form" : "Go to the studio"}
            </Button>
          )}
        </>
      ) : (
        <>
          <CredentialsForm
            action="Create account"
            passwordUse="new-password"
            onSubmit={(credentials) => acceptInvitation({ token, ...credentials }).then(enter)}
          />
          <Text size="sm" c="dimmed">
            Have an account?{" "}
            <Anchor href={`/login?next=/invite#${token}`} inherit underline="always">
              Log in to join
            </Anchor>
          </Text>
        </>
      )}
    </AuthCard>
  );
}
