import { Alert, Button, Group, Progress, Stack, Text } from "@mantine/core";
import { FastForward, Hourglass } from "lucide-react";
import { useState } from "react";
import { finishRunNow } from "../../api/runs";
import type { Run } from "../../api/types";
import { hasEnded } from "../../execution/progress";
import { ActionDialog } from "../../ui/ActionDialog";
import { formatCost, formatMoment, formatPlural } from "../../ui/format";
import { TimeAgo } from "../../ui/TimeAgo";
import { describeCounts, describeReserve, type Provider, restOf } from "./providerWait";
import { useRunAction } from "./useRunAction";

type Props = { run: Run; provider: Provider };

function FinishNowDialog({ run, provider, onClose }: Props & { onClose: () => void }) {
  const finish = useRunAction(run.id, finishRunNow);
  const { open, cost } = restOf(provider);
  const isCapped = run.max_cost !== null || run.max_tokens !== null;
  return (
    <ActionDialog title="Finish now at full price?" confirm="Finish now" mutation={finish} onClose={onClose}>
      <Text size="sm">
        What the provider has finished is kept, at the batch price. Asking the rest (
        {formatPlural(open, "request")}) now costs{" "}
        {cost === null ? (
          "about twice as much as"
        ) : (
          <>
            about <b>{formatCost(cost)} more</b> than
          </>
        )}{" "}
        waiting.
      </Text>
      <Text size="sm">
        {provider.unsent > 0 &&
          `Not in that figure: ${formatPlural(provider.unsent, "row")} not yet submitted. `}
        Whatever else this run{run.parent && " and the run at the top"} would have batched goes at full price
        too.
        {isCapped && " Its cap still holds."}
      </Text>
      <Text size="sm" c="dimmed">
        The provider can take ten minutes to stop, and the calls begin after that.
      </Text>
    </ActionDialog>
  );
}

function headline({ run, provider }: Props): [string, string] {
  if (hasEnded(run.status))
    return ["The provider still has this run's batch.", "What it finishes is kept, and added to the cost."];
  if (provider.finishing)
    return [
      "Finishing at full price.",
      "The rest is called once the provider has stopped, within about ten minutes.",
    ];
  if (run.status === "paused") return ["The provider works on.", "Resume the run to take its answers."];
  return ["Waiting for the provider's batch.", "You can close this page: the run goes on by itself."];
}

/** What a provider still has of the run. It needs nobody's attention, so it looks like no warning. */
export default function ProviderNotice({ run, provider }: Props) {
  const [isAsking, setAsking] = useState(false);
  const { requests, finished, failed, unsent, expires_at, fault } = provider;
  const [title, advice] = headline({ run, provider });
  const isWanted = !hasEnded(run.status) && !provider.finishing;
  const share = (count: number) => (requests ? Math.min(100, (100 * count) / requests) : 0);
  return (
    <Alert
      role="region"
      aria-label="At the provider"
      color="cyan"
      bg="light-dark(var(--mantine-color-cyan-0), var(--mantine-color-cyan-light))"
      px="xs"
      py={8}
    >
      <Group gap="xs" align="start">
        <Hourglass size={16} style={{ marginTop: 2 }} />
        <Stack gap={6} flex="1 1 320px">
          <Text size="sm" role="status">
            <b>{title}</b> {advice}
          </Text>
          <Group gap="2px 10px">
            {/* The text beside it says the same. */}
            <Progress.Root size={6} w={140} bg="var(--mantine-color-default-border)" aria-hidden>
              <Progress.Section value={share(finished)} color="cyan.7" />
              <Progress.Section value={share(failed)} color="red.7" />
            </Progress.Root>
            <Text size="sm" flex="1 1 260px">
              {describeCounts(provider)} · Submitted <TimeAgo time={provider.submitted_at} />
              {isWanted && expires_at && (
                <>
                  {" · "}Due by <time dateTime={expires_at}>{formatMoment(expires_at)}</time>
                </>
              )}
              {isWanted && ` · ${describeReserve(provider)}`}
            </Text>
          </Group>
          {isWanted && unsent > 0 && (
            <Text size="sm">
              {formatPlural(unsent, "more row")} will follow when the cap and the provider's queue have room.
            </Text>
          )}
          {fault && (
            <Text size="sm" style={{ overflowWrap: "anywhere" }}>
              <b>No news from the provider.</b> {fault} The studio keeps asking.
            </Text>
          )}
        </Stack>
        {isWanted && run.can_edit && (
          <Button
            variant="default"
            size="compact-sm"
            leftSection={<FastForward size={14} />}
            onClick={() => setAsking(true)}
          >
            Finish now at full price
          </Button>
        )}
      </Group>
      {isAsking && <FinishNowDialog run={run} provider={provider} onClose={() => setAsking(false)} />}
    </Alert>
  );
}
