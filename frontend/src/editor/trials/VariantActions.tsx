import { Anchor, Button, Text } from "@mantine/core";
import { FlaskConical, Plus } from "lucide-react";
import { lazy, useState } from "react";
import { Link } from "react-router";
import { listed } from "../../api/queryClient";
import { cancelRun } from "../../api/runs";
import { TRIAL_TABLE, type TrialTable } from "../../api/trialTable";
import { useAction } from "../../api/useAction";
import { hasEnded } from "../../execution/progress";
import { notifyError } from "../../ui/ErrorNotice";
import { OnDemand } from "../../ui/OnDemand";
import { useLaunch } from "../running/launch";
import { useRunning } from "../running/store";
import { useEditor } from "../state/editor";
import classes from "./TrialPanel.module.css";
import { isGoing, runsOf } from "./useTable";

export const VariantDialog = lazy(() => import("./VariantDialog"));

const MOST_VARIANTS = 4;

export function VariantActions({ table }: { table: TrialTable }) {
  const { canEdit } = useEditor();
  const launch = useLaunch();
  const isStarting = useRunning(({ starting }) => starting?.action === "variants");
  const [isAdding, setAdding] = useState(false);
  const unfinished = runsOf(table).filter(({ focus, status }) => focus && !hasEnded(status));
  const stop = useAction({
    mutationFn: () => listed(Promise.all(unfinished.map(({ id }) => cancelRun(id))), TRIAL_TABLE),
    onError: notifyError,
  });
  const { step, sides } = table;
  if (!step) return null;
  const hasOthers = sides.length > 1;
  return (
    <>
      <Text size="sm" c="dimmed" truncate flex={1}>
        {hasOthers
          ? table.steps.find(({ id }) => id === step)?.title
          : "Try other models or wordings on the same rows, side by side."}
      </Text>
      {canEdit && (
        <>
          <Button
            size="compact-sm"
            flex="none"
            variant={hasOthers ? "default" : "filled"}
            leftSection={<Plus size={14} />}
            disabled={sides.length >= MOST_VARIANTS}
            onClick={() => setAdding(true)}
          >
            Add a variant
          </Button>
          {unfinished.some(isGoing) ? (
            <Button
              size="compact-sm"
              flex="none"
              variant="default"
              loading={stop.isPending}
              onClick={() => stop.mutate()}
            >
              Stop the variants
            </Button>
          ) : (
            hasOthers && (
              <Button
                size="compact-sm"
                flex="none"
                leftSection={<FlaskConical size={14} />}
                loading={isStarting}
                onClick={() => launch({ action: "variants", node: step })}
              >
                Try variants
              </Button>
            )
          )}
        </>
      )}
      <OnDemand>{isAdding && <VariantDialog step={step} onClose={() => setAdding(false)} />}</OnDemand>
    </>
  );
}

/** What holds for all the variants: trouble in the steps before theirs, or an edit since they were tried. */
export function VariantNotice({ table: { before, is_stale, sides } }: { table: TrialTable }) {
  if (before && !isGoing(before) && before.status !== "succeeded" && before.status !== "cancelled")
    return (
      <p className={classes.notice} data-tone="warning">
        {before.status === "waiting"
          ? "A step before this one is waiting for answers in the inbox."
          : `The steps before this one have not finished every row. ${before.error ?? before.reason ?? ""}`}{" "}
        <Anchor component={Link} to={`/runs/${before.id}`} inherit c="inherit" underline="always">
          Open that trial
        </Anchor>
      </p>
    );
  if (!is_stale || sides.length < 2) return null;
  return <p className={classes.notice}>The flow or its sample has changed since these were tried.</p>;
}
