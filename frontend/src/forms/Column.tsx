import { Button } from "@mantine/core";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { ApiError } from "../api/client";
import { Page } from "../shell/Page";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import classes from "./forms.module.css";

/** The narrow page that the list of forms, a form and its runs share. */
export function Column({ children }: { children: ReactNode }) {
  return (
    <Page section="forms">
      <div className={classes.column}>{children}</div>
    </Page>
  );
}

const ABSENT = {
  form: "It may have been deleted, or belong to a team that has not invited you to run its forms. Ask whoever sent you the link.",
  run: "Only the person who started a run can open it here, and old runs may have been deleted.",
};

type Props = { noun: keyof typeof ABSENT; error: Error | null; onRetry: () => void };

export const isAbsent = (error: Error | null) => error instanceof ApiError && error.status === 404;

/** Stands in for a form or a run that is still loading, or could not be loaded. */
export function Unloaded({ noun, error, onRetry }: Props) {
  if (!isAbsent(error))
    return <Column>{error ? <ErrorNotice error={error} onRetry={onRetry} /> : <Loading />}</Column>;
  return (
    <Column>
      <EmptyState
        icon={SearchX}
        title={`You cannot open this ${noun}`}
        actions={
          <Button component={Link} to="/forms">
            See your forms
          </Button>
        }
      >
        {ABSENT[noun]}
      </EmptyState>
    </Column>
  );
}
