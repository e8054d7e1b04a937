import { Alert, Anchor, Button, Group, Text } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { CircleAlert, Clock, Inbox, Pause, TriangleAlert, User } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import type { Run } from "../../api/types";
import { inboxPath } from "../../asks/inboxView";
import { useOpenCount } from "../../asks/outbox";
import { hasEnded } from "../../execution/progress";
import { viewSearch } from "../../execution/view";
import { formatCount, formatPlural } from "../../ui/format";
import { Value } from "../../values/Value";
import { begunLoops } from "../outline";

// Most runs are queued for a moment only.
const PATIENCE_MS = 5000;

/** Why a queued run has not begun. */
export function QueuedNotice({ run: { waits_for: ahead, parent } }: { run: Run }) {
  const [isLate, setLate] = useState(false);
  useTimeout(() => setLate(true), PATIENCE_MS, { autoInvoke: true });
  if (!ahead && (!isLate || parent)) return null;
  return (
    <Alert color="gray" p="xs" role="status" icon={<Clock size={16} />}>
      {ahead ? (
        <>
          It begins when{" "}
          <Anchor component={Link} to={`/runs/${ahead}`} inherit c="inherit" underline="always">
            the run before it
          </Anchor>{" "}
          ends, so that no call is paid for twice. Cancel that run to begin now.
        </>
      ) : (
        <>
          No worker has taken it up yet. On several machines, check that <code>loopstudio worker</code> is
          running.
        </>
      )}
    </Alert>
  );
}

/** Why the run failed or paused. */
export function StopNotice({ run }: { run: Run }) {
  if (run.status === "paused") {
    return (
      <Alert color="yellow" p="xs" icon={<Pause size={16} />}>
        <Value value={`${run.reason ?? "The run is paused."} Finished work is kept.`} />
      </Alert>
    );
  }
  if (!run.error) return null;
  return (
    <Alert color="red" p="xs" icon={<CircleAlert size={16} />}>
      <Value value={run.error} />
    </Alert>
  );
}

/** Without this, a loop that gave up would look like one that reached its goal. */
export function UnmetNotice({ run }: { run: Run }) {
  return begunLoops(run).map(({ id, title, parent }) => {
    const times = run.loops[id]?.until_unmet;
    if (!times) return null;
    return (
      <Alert key={id} color="yellow" p="xs" role="status" icon={<TriangleAlert size={16} />}>
        The loop “{title}” ran to its end{times > 1 && ` ${formatCount(times)} times`} without meeting its
        “Until” condition.{" "}
        {parent && (
          <Anchor
            component={Link}
            to={viewSearch({ loop: id, search: "until_unmet" })}
            inherit
            c="inherit"
            underline="always"
          >
            Show where
          </Anchor>
        )}
      </Alert>
    );
  });
}

/** The open questions of a run that has not ended, and of its children. */
export function WaitingNotice({ run }: { run: Run }) {
  const answerable = useOpenCount(run.id);
  const count = run.can_edit ? answerable : run.open_asks;
  if (count === 0) return null;
  return (
    <Alert role="status" color="yellow" px="xs" py={6}>
      <Group gap="xs" mih={26}>
        <User size={16} />
        <Text size="sm" flex={1}>
          <b>{formatPlural(count, "question")}</b> {count === 1 ? "waits" : "wait"} for{" "}
          {run.can_edit ? "an answer" : "an editor or a reviewer"}.
        </Text>
        {run.can_edit && (
          <Button
            component={Link}
            to={inboxPath({ run: run.id })}
            variant="default"
            size="compact-sm"
            leftSection={<Inbox size={14} />}
          >
            Answer in the inbox
          </Button>
        )}
      </Group>
    </Alert>
  );
}

/** Without this, a run could read "Partly done" above a table in which nothing failed. */
export function FailuresElsewhere({ run, shown }: { run: Run; shown: string | undefined }) {
  return begunLoops(run).map(({ id, title }) => {
    const failed = run.loops[id]?.failed;
    if (!failed || id === shown) return null;
    return (
      <Text key={id} size="sm">
        <Anchor
          component={Link}
          to={viewSearch({ loop: id, state: "failed" })}
          inherit
          c="var(--app-danger)"
          underline="always"
        >
          {formatPlural(failed, "item")} failed in the loop “{title}”
        </Anchor>
      </Text>
    );
  });
}

/** A fallback looks like any other result in the table and in the downloads. */
export function Fallbacks({ run }: { run: Run }) {
  return run.outline.map(({ id, title, parent }) => {
    const count = run.nodes[id]?.fell_back;
    if (!count) return null;
    return (
      <Text key={id} size="sm">
        <Anchor
          component={Link}
          to={viewSearch(parent ? { loop: parent, search: "fell_back" } : { tab: "output" })}
          inherit
          c="var(--mantine-color-yellow-light-color)"
          underline="always"
        >
          {parent
            ? `${formatPlural(count, "row")} used the fallback of “${title}”`
            : `The step “${title}” used its fallback`}
        </Anchor>
      </Text>
    );
  });
}

/** Without this, corrections would seem lost once a cell of their rows had changed. */
export function CorrectionsElsewhere({ run, count }: { run: Run; count: number | undefined }) {
  // A trial leaves out most rows on purpose, and a run that is under way has yet to reach them.
  if (!count || run.trial !== null || !hasEnded(run.status)) return null;
  return (
    <Text size="sm" c="dimmed">
      {formatPlural(count, "correction")} of this flow {count === 1 ? "has" : "have"} no row in this run, and{" "}
      {count === 1 ? "is" : "are"} kept. If those rows have only changed, give the loop a key, such as an id
      column, in{" "}
      <Anchor component={Link} to={`/flows/${run.flow}`} inherit c="inherit" underline="always">
        the editor
      </Anchor>
      : corrections then follow their rows.
    </Text>
  );
}
