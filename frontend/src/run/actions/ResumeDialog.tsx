import { Alert, Button, Text } from "@mantine/core";
import { useState } from "react";
import { type Caps, resumeRun } from "../../api/runs";
import type { Run, Schemas } from "../../api/types";
import { canRetry } from "../../execution/progress";
import { CapFields } from "../../execution/starting/CapFields";
import { offersCaps } from "../../execution/starting/estimates";
import { RunPreview } from "../../execution/starting/RunPreview";
import { SendsWarning } from "../../execution/starting/StartNotices";
import { ActionDialog } from "../../ui/ActionDialog";
import { formatCost, formatPlural } from "../../ui/format";
import { useRunAction } from "./useRunAction";

export default function ResumeDialog({
  run,
  rest,
  onRetry,
  onClose,
}: {
  run: Run;
  rest: Schemas["Remaining"];
  onRetry: () => void;
  onClose: () => void;
}) {
  const [caps, setCaps] = useState<Caps>(rest.caps);
  const resume = useRunAction(run.id, (id) => resumeRun(id, caps));
  const { usage, cost } = run;
  const reached =
    usage.total_tokens >= (caps.max_tokens ?? Infinity) || (cost ?? 0) >= (caps.max_cost ?? Infinity);
  const used = `${formatPlural(usage.total_tokens, "token")}${cost === null ? "" : ` and ${formatCost(cost)}`}`;
  return (
    <ActionDialog
      title="Resume this run"
      confirm={`${rest.changes.length ? "Send and resume" : "Resume"}${rest.waiting_edits ? " without the edits" : ""}`}
      disabled={reached}
      mutation={resume}
      onClose={onClose}
    >
      {rest.waiting_edits > 0 && (
        <Alert color="yellow" title={`${formatPlural(rest.waiting_edits, "item")} edited by hand`}>
          <Text size="sm">
            Resuming goes on with the old values. A retry{run.parent && " of the run at the top"} takes the
            edits, and reuses the finished calls.
          </Text>
          {canRetry(run) && (
            <Button mt="xs" size="xs" data-autofocus onClick={onRetry}>
              Retry with the edits…
            </Button>
          )}
        </Alert>
      )}
      <RunPreview preview={rest} />
      <SendsWarning changes={rest.changes} />
      {offersCaps(rest) && (
        <CapFields caps={caps} onChange={setCaps}>
          {`It has used ${run.tokens_estimated ? "an estimated " : ""}${used}. A cap is on the run's total, so it must be above that, or empty.`}
        </CapFields>
      )}
    </ActionDialog>
  );
}
