import { Button, Text } from "@mantine/core";
import { Pause, Play, RotateCw } from "lucide-react";
import { useState } from "react";
import { cancelRun, pauseRun } from "../../api/runs";
import type { OutlineNode, Run } from "../../api/types";
import { useCorrections } from "../../corrections/following";
import { canRetry, hasEnded, retryLabel } from "../../execution/progress";
import { ActionDialog } from "../../ui/ActionDialog";
import { notifyError } from "../../ui/ErrorNotice";
import { DownloadMenu } from "../download/DownloadMenu";
import { OutputDownload } from "../download/OutputDownload";
import { RetryButton } from "../retry/RetryButton";
import { waitsForRetry } from "../retry/StaleNotice";
import { ResumeButton } from "./ResumeButton";
import { useRunAction } from "./useRunAction";

function CancelDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const cancel = useRunAction(run.id, cancelRun);
  return (
    <ActionDialog
      title="Cancel this run?"
      confirm="Cancel the run"
      destructive
      mutation={cancel}
      onClose={onClose}
    >
      <Text size="sm">
        Calls in flight are abandoned{run.open_asks > 0 && ", and open questions leave the inbox"}. Finished
        items are kept, and a retry would reuse them.
        {run.provider &&
          " The batch is cancelled at the provider too, and what it has finished is billed and kept."}
      </Text>
    </ActionDialog>
  );
}

const SIZE = { size: "xs", h: 32, fz: "sm" };

function PauseButton({ run }: { run: Run }) {
  const pause = useRunAction(run.id, pauseRun);
  // The run goes on until its calls in flight have finished, which can take minutes.
  const asked = pause.isPending || pause.isSuccess;
  return (
    <Button
      {...SIZE}
      variant="default"
      leftSection={<Pause size={15} />}
      disabled={asked}
      onClick={() => pause.mutate(undefined, { onError: notifyError })}
    >
      {asked ? "Pausing…" : "Pause"}
    </Button>
  );
}

type Props = { run: Run; loop: OutlineNode | undefined; showsOutput: boolean };

export function RunActions({ run, loop, showsOutput }: Props) {
  const [isCancelling, setCancelling] = useState(false);
  const { status, can_edit } = run;
  const counts = useCorrections(run.id);
  const ended = hasEnded(status);
  const unfinished = status !== "succeeded" || run.trial !== null;
  const download = { ...SIZE, run, variant: unfinished ? "default" : "filled" };
  return (
    <>
      {can_edit && !ended && status !== "paused" && <PauseButton run={run} />}
      {can_edit && status === "paused" && !waitsForRetry(run, counts) && <ResumeButton {...SIZE} run={run} />}
      {can_edit && !ended && (
        <Button {...SIZE} variant="default" onClick={() => setCancelling(true)}>
          Cancel
        </Button>
      )}
      {canRetry(run) && (
        <RetryButton
          {...SIZE}
          run={run}
          variant={ended && unfinished ? "filled" : "default"}
          leftSection={run.trial ? <Play size={15} /> : <RotateCw size={15} />}
        >
          {retryLabel(run)}
        </RetryButton>
      )}
      {loop &&
        (showsOutput ? (
          <OutputDownload {...download} loop={loop} />
        ) : (
          <DownloadMenu {...download} loop={loop.id} />
        ))}
      {isCancelling && <CancelDialog run={run} onClose={() => setCancelling(false)} />}
    </>
  );
}
