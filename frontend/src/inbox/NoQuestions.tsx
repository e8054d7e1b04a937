import { Button } from "@mantine/core";
import { Inbox } from "lucide-react";
import { Link } from "react-router";
import { useRoles } from "../shell/useRoles";
import { EmptyState } from "../ui/EmptyState";

export function NoQuestions({ run }: { run: string | undefined }) {
  const { answers, onlyReviews } = useRoles();
  if (!answers) {
    return (
      <EmptyState icon={Inbox} title="Nothing to answer">
        Editors and reviewers answer the questions that flows ask. An administrator can give you either role.
      </EmptyState>
    );
  }
  const back = run && !onlyReviews && (
    <Button component={Link} to={`/runs/${run}`}>
      Back to the run
    </Button>
  );
  return (
    <EmptyState
      icon={Inbox}
      title={run ? "Nothing to answer in this run" : "Nothing to answer"}
      actions={back}
    >
      When a run reaches an “Ask a person” step, its question appears here by itself. You can leave this page
      open.
    </EmptyState>
  );
}
