import { Anchor, Button, List, Paper, Stack, Text } from "@mantine/core";
import { Inbox, type LucideIcon } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import type { Run, StepRecord } from "../../api/types";
import type { Place } from "../../api/values";
import { inboxPath } from "../../asks/inboxView";
import { describeUsage, Reasoning, StepOutput } from "../../execution/StepResult";
import { formatPlural } from "../../ui/format";
import { Stored, Value } from "../../values/Value";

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
export function CallDetails({ step }: { step: StepRecord }) {
  const { settings, attempts, reasoning, rows_in_call } = step;
  const neighbours = Math.max(0, rows_in_call - 1);
  const { prompt, url, ...rest } = settings ?? {};
  const others = Object.entries(rest).filter(([, value]) => value !== null && value !== "");
  const numbered = attempts.map((attempt, index) => ({ ...attempt, number: index + 1 }));
  return (
    <>
      {neighbours > 0 && (
        <Text size="xs" c="dimmed">
          Shared one call with {formatPlural(neighbours, "other row")}. Its tokens and cost are its share.
        </Text>
      )}
      {prompt !== undefined && (
        <Quoted label={rows_in_call ? "This row's prompt" : "Prompt sent"} value={prompt} />
      )}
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

/** A top-level step's output that is too large to come with the run. */
export function LargeOutput({ place, kind, url }: { place: Place; kind: string; url: string }) {
  const [wanted, setWanted] = useState(false);
  return (
    <Stack gap={6}>
      {wanted ? (
        <Stored place={place} headers={kind === "http"}>
          {(output) => <StepOutput kind={kind} output={output} place={place} />}
        </Stored>
      ) : (
        <Button variant="default" size="xs" mr="auto" onClick={() => setWanted(true)}>
          Show its large output
        </Button>
      )}
      <Anchor size="xs" mr="auto" href={url} download={`${place.step}.json`} underline="always">
        Download it as JSON
      </Anchor>
    </Stack>
  );
}

/** Folded away, since a row of list steps would otherwise show much the same table again and again. */
export function GivenRows({ place }: { place: Place }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <Text component="summary" size="xs" c="dimmed">
        The rows that it gave
      </Text>
      {isOpen && (
        <Stored place={place}>{(rows) => <Value value={rows} place={place} look="result" />}</Stored>
      )}
    </details>
  );
}
