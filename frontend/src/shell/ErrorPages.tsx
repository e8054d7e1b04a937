import { Button } from "@mantine/core";
import { CircleAlert, SearchX } from "lucide-react";
import { Link, useRouteError } from "react-router";
import { ApiError } from "../api/client";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { Page, usePageTitle } from "./Page";
import { useHome } from "./workspaces";

export function NotFoundPage() {
  const home = useHome();
  usePageTitle("Not found");
  return (
    <Page>
      <EmptyState
        icon={SearchX}
        title="There is nothing at this address"
        actions={
          <Button component={Link} to={home.path}>
            {home.label}
          </Button>
        }
      >
        The link may be mistyped, or lead to something that was deleted or that your role doesn't let you see.
      </EmptyState>
    </Page>
  );
}

/** Stands in for a page whose subject is still loading, or could not be loaded. */
export function UnloadedPage({ error, onRetry }: { error: Error | null; onRetry: () => void }) {
  if (error instanceof ApiError && error.status === 404) return <NotFoundPage />;
  return <Page>{error ? <ErrorNotice error={error} onRetry={onRetry} /> : <Loading />}</Page>;
}

export function CrashPage() {
  const error = useRouteError();
  return (
    <main>
      <EmptyState
        icon={CircleAlert}
        title="This page stopped working"
        actions={<Button onClick={() => window.location.reload()}>Reload</Button>}
      >
        Reloading usually fixes it, and your runs go on meanwhile.
        {error instanceof Error && ` The cause: ${error.message}`}
      </EmptyState>
    </main>
  );
}
