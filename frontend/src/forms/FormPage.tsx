import { Paper, Text, Title } from "@mantine/core";
import { CirclePause } from "lucide-react";
import { useParams } from "react-router";
import { usePageTitle } from "../shell/Page";
import { EmptyState } from "../ui/EmptyState";
import { Column, isAbsent, Unloaded } from "./Column";
import { Fields } from "./Fields";
import classes from "./forms.module.css";
import { useForm } from "./requests";
import { YourRuns } from "./YourRuns";

export function FormPage() {
  const { formId = "" } = useParams();
  const { data: form, error, refetch } = useForm(formId);
  usePageTitle(form?.title);
  if (!form || isAbsent(error)) return <Unloaded noun="form" error={error} onRetry={refetch} />;
  return (
    <Column key={form.id}>
      <header>
        <Title order={1} className={classes.title}>
          {form.title}
        </Title>
        {form.description && <Text className={classes.description}>{form.description}</Text>}
      </header>
      {form.closed ? (
        <Paper withBorder radius="lg">
          <EmptyState icon={CirclePause} title="Closed for now">
            {form.closed}
          </EmptyState>
        </Paper>
      ) : (
        <Fields form={form} />
      )}
      <YourRuns form={form.id} />
    </Column>
  );
}
