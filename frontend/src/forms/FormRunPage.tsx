import { Anchor, Button, Group, Progress, Text, Title, VisuallyHidden } from "@mantine/core";
import { ArrowLeft, RotateCw } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link, useParams } from "react-router";
import { useAction } from "../api/useAction";
import { usePageTitle } from "../shell/Page";
import { ActionDialog } from "../ui/ActionDialog";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatCost, formatCount } from "../ui/format";
import { STATUSES, StatusBadge, statusOf } from "../ui/StatusBadge";
import { TimeAgo } from "../ui/TimeAgo";
import { Column, isAbsent, Unloaded } from "./Column";
import classes from "./forms.module.css";
import { Results } from "./Results";
import { cancelRun, type FormRun, formPath, isMoving, retryRun, useForm, useRun } from "./requests";
import { describeProgress, describeRows, titleOf } from "./wording";

type Props = { form: string; run: FormRun };

const RETRIES: Partial<Record<FormRun["status"], string>> = {
  partial: "Retry what failed",
  cancelled: "Run the rest",
};

function Bar({ run }: { run: FormRun }) {
  const { progress, new_rows: rows } = run;
  const share = (count: number) => (progress?.total ? (100 * count) / progress.total : 0);
  if (!progress && !isMoving(run)) return null;
  return (
    <div>
      {/* The text below says the same. */}
      <Progress.Root size={8} radius="xl" aria-hidden>
        {progress ? (
          <>
            <Progress.Section value={share(progress.done)} color={isMoving(run) ? undefined : "green.7"} />
            <Progress.Section value={share(progress.failed)} color="red.7" />
          </>
        ) : (
          <Progress.Section value={100} color="indigo.3" animated />
        )}
      </Progress.Root>
      <Group justify="space-between" gap={4} mt={6}>
        <Text size="sm" fw={500}>
          {describeProgress(run)}
        </Text>
        {!!rows?.unchanged && (
          <Text size="sm" c="dimmed">
            {formatCount(rows.new)} new, {formatCount(rows.unchanged)} unchanged
          </Text>
        )}
      </Group>
    </div>
  );
}

function CancelButton({ form, run }: Props) {
  const [isAsking, setAsking] = useState(false);
  const cancel = useAction({ mutationFn: () => cancelRun(form, run.id) });
  return (
    <>
      <Button variant="default" onClick={() => setAsking(true)}>
        Cancel
      </Button>
      {isAsking && (
        <ActionDialog
          title="Cancel this run?"
          confirm="Cancel the run"
          destructive
          mutation={cancel}
          onClose={() => setAsking(false)}
        >
          <Text>What is finished is kept, and what has been sent cannot be taken back.</Text>
        </ActionDialog>
      )}
    </>
  );
}

function RowGroups({ groups, isSetAside }: { groups: FormRun["failures"]; isSetAside?: boolean }) {
  if (!groups.length) return null;
  return (
    <ul
      className={classes.failures}
      aria-label={isSetAside ? "What was set aside" : "What failed"}
      data-set-aside={isSetAside}
    >
      {groups.map((group, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two steps may give the same words
        <li key={place}>
          <Text fw={600}>{describeRows(group)}</Text>
          <Text>{group.message}</Text>
        </li>
      ))}
    </ul>
  );
}

function RunCard({ form, run }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  const retry = useAction({
    mutationFn: () => retryRun(form, run.id),
  });
  // Where the badge says it all, the message is only read out.
  const Message = run.message === `${STATUSES[statusOf(run)].label}.` ? VisuallyHidden : "div";
  // Start is at the foot of a long page, and this one begins at its top.
  useEffect(() => void window.scrollTo(0, 0), []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: Start, Cancel and Retry each take the focus with them when they go
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus({ preventScroll: true });
  }, [run.can_cancel, run.can_retry]);
  return (
    <div className={classes.card}>
      <section className={classes.part} data-close aria-label="Progress">
        <Group justify="space-between" align="start" wrap="nowrap">
          <div>
            <Title ref={heading} order={2} tabIndex={-1}>
              {titleOf(run)}
            </Title>
            <Text size="sm" c="dimmed">
              Started <TimeAgo time={run.created_at} />
              {!!run.cost && ` · ${formatCost(run.cost)}${isMoving(run) ? " so far" : ""}`}
            </Text>
          </div>
          <StatusBadge status={statusOf(run)} />
        </Group>
        <Bar run={run} />
        <Message role="status">{run.message}</Message>
        <RowGroups groups={run.failures} />
        <RowGroups groups={run.set_aside} isSetAside />
        {retry.error && run.can_retry && <ErrorNotice error={retry.error} />}
        {(run.can_retry || run.can_cancel) && (
          <Group gap="xs" className={classes.actions}>
            {run.can_retry && (
              <Button
                variant="default"
                leftSection={<RotateCw size={15} />}
                loading={retry.isPending}
                onClick={() => retry.mutate()}
              >
                {RETRIES[run.status] ?? "Retry"}
              </Button>
            )}
            {run.can_cancel && <CancelButton form={form} run={run} />}
          </Group>
        )}
      </section>
      <Results form={form} run={run} />
    </div>
  );
}

export function FormRunPage() {
  const { formId = "", runId = "" } = useParams();
  const form = useForm(formId);
  const { data: run, error, refetch } = useRun(formId, runId);
  usePageTitle(run && STATUSES[run.status].label, form.data?.title);
  if (!run || isAbsent(error)) return <Unloaded noun="run" error={error} onRetry={refetch} />;
  if (!form.data) return <Unloaded noun="form" error={form.error} onRetry={form.refetch} />;
  return (
    <Column>
      <header>
        <Anchor component={Link} to={formPath(formId)} className={classes.back}>
          <ArrowLeft size={15} /> Back to the form
        </Anchor>
        <Title order={1} className={classes.title}>
          {form.data.title}
        </Title>
      </header>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      <RunCard key={run.id} form={formId} run={run} />
    </Column>
  );
}
