import { Anchor, Group, Loader, Text } from "@mantine/core";
import { Link } from "react-router";
import type { Run } from "../../api/types";
import { describeSample } from "../../execution/progress";
import { formatPath, stepPath } from "../../execution/view";
import { StatusBadge, statusOf } from "../../ui/StatusBadge";
import { TimeAgo } from "../../ui/TimeAgo";
import { RunName } from "./RunName";

function describeTrial({ trial, sample, focus, outline }: Run): string | null {
  if (!focus) return trial ? `trial of ${describeSample({ trial, sample })}` : null;
  const title = outline.find(({ id }) => id === focus.node)?.title ?? focus.node;
  return `trial of “${title}”${focus.item.length > 0 ? ` on item ${formatPath(focus.item)}` : ""}`;
}

export function RunHeading({ run, reconnecting }: { run: Run; reconnecting: boolean }) {
  const facts = [...run.sources, describeTrial(run), `version ${run.version}`].filter(Boolean);
  return (
    <Group gap="2px 10px" flex="1 1 260px">
      <RunName run={run} />
      <Group role="status" aria-label="Run status" gap="xs">
        <StatusBadge status={statusOf(run)} />
        {reconnecting && (
          <>
            <Loader size={12} color="gray" />
            <Text size="sm">Reconnecting…</Text>
          </>
        )}
      </Group>
      <Text size="sm" c="dimmed">
        {facts.join(" · ")} · started <TimeAgo time={run.created_at} />
        {run.triggered_by &&
          ` by ${run.started_by ? `${run.started_by}, through ` : ""}a ${run.triggered_by}`}
        {run.parent && (
          <>
            {" · "}for{" "}
            <Anchor component={Link} to={stepPath(run.parent)} inherit underline="always">
              {run.parent.iteration.length > 0 && `item ${formatPath(run.parent.iteration)} of `}its parent
              run
            </Anchor>
          </>
        )}
        {run.retry_of && (
          <>
            {" · "}follows{" "}
            <Anchor component={Link} to={`/runs/${run.retry_of}`} inherit underline="always">
              an earlier run
            </Anchor>
          </>
        )}
      </Text>
    </Group>
  );
}
