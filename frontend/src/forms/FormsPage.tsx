import { Badge, Text, Title } from "@mantine/core";
import { ChevronRight, ClipboardList, Lock } from "lucide-react";
import { Link } from "react-router";
import { usePageTitle } from "../shell/Page";
import { useRoles } from "../shell/workspaces";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { Column } from "./Column";
import classes from "./forms.module.css";
import { formPath, useForms } from "./requests";

function NoForms() {
  const { runs, editable } = useRoles();
  if (!runs)
    return (
      <EmptyState icon={Lock} title="Your role does not include forms">
        To use a team's forms, ask one of its editors to invite you as a runner.
      </EmptyState>
    );
  return (
    <EmptyState icon={ClipboardList} title="No forms yet">
      {editable.length
        ? "A form lets a colleague run a flow on their own file. Add one on the flow's Triggers tab."
        : "When a colleague makes a form for your team, it appears here."}
    </EmptyState>
  );
}

export function FormsPage() {
  const { data: forms, error, refetch } = useForms();
  usePageTitle("Forms");
  const hasSeveralTeams = new Set(forms?.map(({ workspace }) => workspace)).size > 1;
  return (
    <Column>
      <Title order={1} className={classes.title}>
        Forms
      </Title>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {!forms && !error && <Loading />}
      {forms?.length === 0 && <NoForms />}
      {!!forms?.length && (
        <ul className={classes.links} aria-label="Forms">
          {forms.map(({ id, title, description, workspace, closed }) => (
            <li key={id}>
              <Link to={formPath(id)}>
                <div>
                  <Text fw={600}>{title}</Text>
                  <Text size="sm" c="dimmed" lineClamp={2}>
                    {[hasSeveralTeams && workspace, description].filter(Boolean).join(" · ")}
                  </Text>
                </div>
                {closed && <Badge color="gray">Closed</Badge>}
                <ChevronRight size={16} />
              </Link>
            </li>
          ))}
        </ul>
      )}
    </Column>
  );
}
