import { Anchor, Button, List, Paper, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Inbox, type LucideIcon } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { listSteps } from "../../api/runs";
import type { Run, StepRecord } from "../../api/types";
import { inboxPath } from "../../asks/inboxView";
import { describeUsage, Reasoning, StepOutput } from "../../execution/StepResult";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { Value } from "../../values/Value";

export function CardLink({ to, icon: Icon, children }: { to: string; icon: LucideIcon; children: string }) {
  return (
    <Button component={Link} to={to} variant="default" size="xs" mr="auto" leftSection={<Icon size={14} />}>
      {children}
    </Button>
  );
}

export function Quoted({ label, value }: { label: string; value: unknown }) {
  return (
    <Stack gap={4}>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <Paper p={8} bg="var(--app-sunken)">
        <Value value={value} />
      </Paper>
    </Stack>
  );
}

/** What a step asked of a person, and who answered or where to. */
export function AskDetails({ run, step }: { run: Run; step: StepRecord }) {
  const question = step.settings?.question ?? step.ask?.question;
  return (
    <>
      {step.answered_by && (
        <Text size="xs" c="dimmed">
          Answered by {step.answered_by}
        </Text>
      )}
      {question !== undefined && <Quoted label="Question" value={question} />}
      {step.ask && run.can_edit && (
        <CardLink to={inboxPath({ run: run.id, start: step.ask.position })} icon={Inbox}>
          Answer it
        </CardLink>
      )}
    </>
  );
}

/** What a step that calls out sent, and how each attempt went. */
export function CallDetails({ step: { settings, attempts, reasoning } }: { step: StepRecord }) {
  const { prompt, url, ...rest } = settings ?? {};
  const others = Object.entries(rest).filter(([, value]) => value !== null && value !== "");
  const numbered = attempts.map((attempt, index) => ({ ...attempt, number: index + 1 }));
  return (
    <>
      {prompt !== undefined && <Quoted label="Prompt sent" value={prompt} />}
      {url !== undefined && <Quoted label="Address" value={url} />}
      {reasoning && <Reasoning text={reasoning} />}
      {attempts.length > 1 && (
        <details>
          <Text component="summary" size="xs" c="dimmed">
            {attempts.length} attempts
          </Text>
          <List type="ordered" size="sm" mt={4}>
            {numbered.map((attempt) => (
              <List.Item key={attempt.number}>
                {attempt.error || "Succeeded"}{" "}
                <Text span size="xs" c="dimmed">
                  {describeUsage(attempt)}
                </Text>
              </List.Item>
            ))}
          </List>
        </details>
      )}
      {others.length > 0 && (
        <details>
          <Text component="summary" size="xs" c="dimmed">
            Settings used
          </Text>
          <Value value={Object.fromEntries(others)} />
        </details>
      )}
    </>
  );
}

interface Props {
  runId: string;
  node: string;
  kind: string;
  url: string;
}

/** A top-level step's output that is too large to come with the run. */
export function LargeOutput({ runId, node, kind, url }: Props) {
  const [wanted, setWanted] = useState(false);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["step", runId, node],
    queryFn: async () => (await listSteps(runId, { node })).results[0],
    enabled: wanted,
    gcTime: 0,
  });
  return (
    <Stack gap={6} align="start">
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {data && !data.output_url && <StepOutput kind={kind} output={data.output} />}
      {data?.output_url && <Text size="sm">The output is over 1 MB, which is too large to show here.</Text>}
      {!data && (
        <Button variant="default" size="xs" loading={isFetching} onClick={() => setWanted(true)}>
          Show its large output
        </Button>
      )}
      <Anchor size="xs" href={url} download={`${node}.json`} underline="always">
        Download it as JSON
      </Anchor>
    </Stack>
  );
}
