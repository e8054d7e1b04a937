import { useState } from "react";
import { type Caps, resumeRun } from "../../api/runs";
import type { DryRun, Run } from "../../api/types";
import { ActionDialog } from "../../ui/ActionDialog";
import { formatCost, formatPlural } from "../../ui/format";
import { offersCaps } from "../estimates";
import { CapFields } from "./CapFields";
import { RunPreview } from "./RunPreview";
import { SendsWarning } from "./SendsWarning";
import { useRunAction } from "./useRunAction";

export default function ResumeDialog({
  run,
  rest,
  onClose,
}: {
  run: Run;
  rest: DryRun;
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
      confirm={rest.changes.length ? "Send and resume" : "Resume"}
      disabled={reached}
      mutation={resume}
      onClose={onClose}
    >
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
