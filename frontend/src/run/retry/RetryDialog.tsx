import { Anchor, Checkbox, Group, Loader, Stack, Text } from "@mantine/core";
import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { type Caps, getSince, previewRetry, retryRun } from "../../api/runs";
import type { DryRun, Run, Schemas } from "../../api/types";
import { useAction } from "../../api/useAction";
import { allSaved } from "../../corrections/pending";
import { retryLabel } from "../../execution/progress";
import { CapFields } from "../../execution/starting/CapFields";
import { offersCaps } from "../../execution/starting/estimates";
import { RunPreview } from "../../execution/starting/RunPreview";
import { SendsWarning, StartError } from "../../execution/starting/StartNotices";
import { stepPath } from "../../execution/view";
import { ActionDialog } from "../../ui/ActionDialog";
import { FlowChoice, hasChanged } from "./FlowChoice";
import classes from "./retry.module.css";
import { UnconfirmedMails } from "./UnconfirmedMails";

interface Props {
  steps: DryRun["steps"];
  fresh: string[];
  onChange: (nodes: string[]) => void;
}

function FreshSteps({ steps, fresh, onChange }: Props) {
  if (steps.length === 0) return null;
  return (
    <details className={classes.more}>
      <summary>Call steps afresh</summary>
      <Checkbox.Group
        mt="xs"
        label="Call afresh in the items that failed"
        description="For when a step's answer is what broke a later step. A step outside the loops is simply called again."
        value={fresh}
        onChange={onChange}
      >
        <Group gap="sm" mt={8}>
          {steps.map(({ node, title }) => (
            <Checkbox key={node} value={node} label={title} />
          ))}
        </Group>
      </Checkbox.Group>
    </details>
  );
}

// What these say holds only for the moment at which the dialog is open.
const FOR_NOW = { gcTime: 0, refetchOnWindowFocus: false };

function AlreadyRetried({ by }: { by: Schemas["LaterRun"] }) {
  return (
    <Text size="sm">
      This run has been retried already, last as{" "}
      <Anchor component={Link} to={`/runs/${by.id}`} inherit underline="always">
        run {by.number}
      </Anchor>
      . The results made since are reused too.
    </Text>
  );
}

interface DialogProps {
  run: Run;
  /** The steps that begin ticked, to be called afresh. */
  fresh?: string[];
  onClose: () => void;
}

export default function RetryDialog({ run, fresh: ticked = [], onClose }: DialogProps) {
  const navigate = useNavigate();
  const [choice, setChoice] = useState<boolean>();
  const [fresh, setFresh] = useState(ticked);
  const [caps, setCaps] = useState<Caps>();
  const [allowed, setAllowed] = useState<string>();
  const since = useQuery({
    queryKey: ["since", run.id],
    queryFn: () => allSaved().then(() => getSince(run.id)),
    ...FOR_NOW,
  });
  // Someone who has edited the flow since most likely did it for this retry.
  const draft = choice ?? (!!since.data && since.data.draft_is_newer && hasChanged(since.data));
  const { revision, replaces: replaced } = since.data ?? {};
  const preview = useQuery({
    queryKey: ["retry preview", run.id, draft, fresh, revision],
    queryFn: ({ signal }) => previewRetry(run.id, { draft, fresh, revision }, signal),
    enabled: since.isSuccess,
    placeholderData: keepPreviousData,
    ...FOR_NOW,
  });
  const queries = useQueryClient();
  // A refetch would settle for the first count if that is still on its way, and so miss a mail that may now go.
  const countAgain = () => queries.resetQueries({ queryKey: ["retry preview", run.id] });
  const retry = useAction({
    mutationFn: () => retryRun(run.id, { draft, fresh, revision, ...caps }),
    onSuccess: ({ id }) => navigate(`/runs/${id}`),
    // The flow may have been edited, or the run retried, since the dialog opened.
    onError: () => since.refetch(),
  });
  const error = since.error ?? preview.error;
  const isCounted = preview.isSuccess && !preview.isPlaceholderData;
  const changes = preview.data?.changes ?? [];
  const isOnlyMail = changes.every(({ mail }) => mail);
  // Calling a mail step afresh sends nothing again.
  const mayBeFresh = preview.data?.steps.filter(({ kind }) => kind !== "email") ?? [];
  const fetching = since.data?.fetching.filter((id) => mayBeFresh.some(({ node }) => node === id)) ?? [];
  // Leave to send is for these requests, and lapses when another choice brings others.
  const requests = JSON.stringify(changes);
  return (
    <ActionDialog
      title={run.trial ? "Run the rest of the list" : "Retry what failed or changed"}
      confirm={retryLabel(run)}
      disabled={!isCounted || (changes.length > 0 && allowed !== requests)}
      mutation={retry}
      onClose={onClose}
    >
      <Stack className={classes.dialog}>
        {since.data?.retried_by && <AlreadyRetried by={since.data.retried_by} />}
        {since.data && (
          <FlowChoice
            run={run}
            since={since.data}
            draft={draft}
            onChange={(chosen) => {
              setChoice(chosen);
              setFresh([]);
            }}
          />
        )}
        {fetching.length > 0 && (
          <Checkbox
            label="Fetch the list again"
            description="Otherwise the retry keeps the list as this run fetched it."
            checked={fetching.every((id) => fresh.includes(id))}
            onChange={({ target }) =>
              setFresh([...fresh.filter((id) => !fetching.includes(id)), ...(target.checked ? fetching : [])])
            }
          />
        )}
        {error && <StartError error={error} onRetry={() => since.refetch().then(() => preview.refetch())} />}
        <UnconfirmedMails run={run.id} onSettled={countAgain} />
        {!error && !isCounted && (
          <Group role="status" h={118} gap="xs" justify="center" fz="sm" c="dimmed">
            <Loader size="xs" />
            Working out what can be reused…
          </Group>
        )}
        {isCounted && <RunPreview preview={preview.data} />}
        <SendsWarning changes={changes}>
          <Text size="sm">
            {isOnlyMail
              ? "A mail that has been sent is not sent again."
              : "A request that failed or timed out may have had its effect all the same."}
          </Text>
          <Checkbox
            label={isOnlyMail ? "Send this mail" : "Send these requests"}
            checked={allowed === requests}
            onChange={({ target }) => setAllowed(target.checked ? requests : undefined)}
          />
        </SendsWarning>
        {preview.data && offersCaps(preview.data) && (
          <CapFields caps={caps ?? preview.data.caps} onChange={setCaps}>
            A cap counts what this retry spends. It pauses there, and can be resumed.
          </CapFields>
        )}
        <FreshSteps steps={mayBeFresh} fresh={fresh} onChange={setFresh} />
        {run.parent && (
          <Text size="sm" c="dimmed">
            This retries only this child run. To bring its result into{" "}
            <Anchor component={Link} to={stepPath(run.parent)} inherit underline="always">
              its parent
            </Anchor>
            , retry that afterwards: it reuses these calls.
          </Text>
        )}
        {replaced && (
          <Text size="sm" c="dimmed">
            The retry takes the place of {replaced.id === run.id ? "this run" : `run ${replaced.number}`},
            which ends as cancelled. Its finished calls are reused.
          </Text>
        )}
      </Stack>
    </ActionDialog>
  );
}
