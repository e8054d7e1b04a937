import { Alert, Button, Group, Text } from "@mantine/core";
import { History, RotateCw } from "lucide-react";
import { Link } from "react-router";
import type { Run } from "../../api/types";
import type { Counts } from "../../corrections/requests";
import { canRetry } from "../../execution/progress";
import { formatPlural } from "../../ui/format";
import { RetryButton } from "./RetryButton";

const MOST_NAMED = 3;
const BUTTON = { variant: "default", size: "compact-sm", flex: "none" };

function describeStale(run: Run, { stale, stale_steps }: Counts): string {
  const titles = stale_steps.map((id) => `“${run.outline.find((node) => node.id === id)?.title ?? id}”`);
  const parts = [
    ...(stale ? [`cells in ${formatPlural(stale, "row")}`] : []),
    ...titles.slice(0, MOST_NAMED).map((title) => `the step ${title}`),
    ...(titles.length > MOST_NAMED ? [formatPlural(titles.length - MOST_NAMED, "other step")] : []),
  ];
  return new Intl.ListFormat("en").format(parts);
}

/** Resuming would go on without the corrections, or only pause it again. A trial sends nothing, and has no retry. */
export function waitsForRetry({ status, trial }: Run, counts: Counts | undefined): boolean {
  const isStale = counts && (counts.stale > 0 || counts.stale_steps.length > 0 || counts.stale_ahead);
  return status === "paused" && trial === null && Boolean(isStale);
}

/** What corrections have outdated, and the way to work it out again. */
export function StaleNotice({
  run,
  counts,
  isFooter,
}: {
  run: Run;
  counts: Counts | undefined;
  isFooter?: boolean;
}) {
  const what = counts && describeStale(run, counts);
  if (!what && !waitsForRetry(run, counts)) return null;
  // The retry of a trial runs the whole list.
  const isTrial = run.trial !== null;
  return (
    <Alert
      role="status"
      color="yellow"
      flex="none"
      py={4}
      px={isFooter ? "md" : "xs"}
      radius={isFooter ? 0 : undefined}
    >
      <Group gap="xs" mih={26}>
        <History size={16} />
        <Text size="sm" flex="1 1 200px">
          {what ? (
            <>
              <b>Stale after corrections:</b> {what}.
            </>
          ) : (
            "Later steps have yet to get the corrections."
          )}
          {run.can_edit &&
            !isTrial &&
            !canRetry(run) &&
            " A retry works them out again once the run has ended."}
        </Text>
        {run.can_edit && isTrial && (
          <Button {...BUTTON} component={Link} to={`/flows/${run.flow}`}>
            Try again in the editor
          </Button>
        )}
        {!isTrial && canRetry(run) && (
          <RetryButton {...BUTTON} run={run} leftSection={<RotateCw size={13} />}>
            {what ? "Work them out again" : "Go on with the corrections"}
          </RetryButton>
        )}
      </Group>
    </Alert>
  );
}
