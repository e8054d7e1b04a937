import { Anchor, Button, Group, Text } from "@mantine/core";
import { Link } from "react-router";
import { cancelRun } from "../../../api/runs";
import type { Trials } from "../../../api/trials";
import type { RunSummary } from "../../../api/types";
import { useAction } from "../../../api/useAction";
import { finishedCount, hasEnded } from "../../../execution/progress";
import { Amount } from "../../../execution/starting/Amount";
import { describeCertainty } from "../../../execution/starting/figures";
import { notifyError } from "../../../ui/ErrorNotice";
import { formatCount, formatPlural } from "../../../ui/format";
import { useRunning } from "../../running/store";
import { useEditor } from "../../state/editor";
import classes from "./trial.module.css";

function Unfinished({ trial }: { trial: RunSummary }) {
  const { canEdit } = useEditor();
  const stop = useAction({ mutationFn: () => cancelRun(trial.id), onError: notifyError });
  const [counts] = Object.values(trial.loops);
  const done =
    counts && (!trial.focus || trial.focus.on_sample)
      ? ` ${finishedCount(counts)} of ${counts.total} done.`
      : "";
  return (
    <Group justify="space-between" gap={8} wrap="nowrap" align="flex-start">
      <Text size="sm">
        {trial.status === "paused" && (
          <>
            The trial has paused. {trial.reason}{" "}
            <Anchor component={Link} to={`/runs/${trial.id}`} inherit c="inherit" underline="always">
              Open it
            </Anchor>
            , or try again.
          </>
        )}
        {trial.status === "waiting" && (
          <>
            The trial is waiting for an answer in the{" "}
            <Anchor component={Link} to="/inbox" target="_blank" inherit c="inherit" underline="always">
              inbox
            </Anchor>
            .
          </>
        )}
        {(trial.status === "queued" || trial.status === "running") && `Trying…${done}`}
      </Text>
      {canEdit && (
        <Button
          size="compact-xs"
          variant="default"
          flex="none"
          loading={stop.isPending}
          onClick={() => stop.mutate()}
        >
          Stop
        </Button>
      )}
    </Group>
  );
}

function Projection({
  projection,
  hasFull,
  warnings,
}: {
  projection: NonNullable<Trials["projection"]>;
  hasFull: boolean;
  warnings: string[];
}) {
  const { items, tried, cost, is_stale, is_regrouped, other_files, has_calls, waits_for_people, uncounted } =
    projection;
  const certainty = describeCertainty(projection);
  const these = tried === 1 ? "This result" : `These ${formatCount(tried)} results`;
  return (
    <Text size="sm">
      {items === 1 ? "The one item" : `All ${formatPlural(items, "item")}`}: about{" "}
      <Amount figures={projection} />
      {waits_for_people && ", plus people's time"}.{certainty && ` ${certainty}`}
      {cost === null && " The model's price is not known."}
      {uncounted.length > 0 &&
        ` That leaves out ${uncounted.join(", ")}, where the trial had no item to go by.`}
      <br />
      {warnings.map((warning) => `${warning} `)}
      {is_stale || other_files
        ? `That was ${other_files ? "with other rows" : "before your last edits"}. Try again for new figures.`
        : is_regrouped
          ? "The rows that were tried will be asked again."
          : has_calls && `${these} will be reused${hasFull ? ", unless you start afresh" : ""}.`}
    </Text>
  );
}

/** How the latest trial is going, and then what it says of the whole list. */
export function Estimate() {
  const trials = useRunning((running) => running.trials);
  const trial = trials?.latest?.trial ? trials.latest : undefined;
  if (!trials || !trial) return null;
  const isGoing = !hasEnded(trial.status);
  const hasFailed = trial.status === "failed";
  if (!isGoing && !hasFailed && !trials.projection && !(trial.focus && trial.usage.total_tokens)) return null;
  return (
    <div
      className={classes.estimate}
      role="status"
      aria-label="Estimate"
      data-tone={hasFailed || trial.status === "paused" ? "warning" : undefined}
    >
      {isGoing ? (
        <Unfinished trial={trial} />
      ) : hasFailed ? (
        <Text size="sm" lineClamp={3} title={trial.error ?? undefined}>
          The trial failed. {trial.error}
        </Text>
      ) : trials.projection ? (
        <Projection
          projection={trials.projection}
          hasFull={trials.last_full !== null}
          warnings={trial.warnings}
        />
      ) : (
        <Text size="sm">Run all will reuse what you try here.</Text>
      )}
    </div>
  );
}
