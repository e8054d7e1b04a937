import { Text } from "@mantine/core";
import { useState } from "react";
import { type Caps, resumeRun } from "../../api/runs";
import type { Run } from "../../api/types";
import { ActionDialog } from "../../ui/ActionDialog";
import { formatCost, formatPlural } from "../../ui/format";
import { CapFields } from "./CapFields";
import { useRunAction } from "./useRunAction";

export function ResumeDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const [caps, setCaps] = useState<Caps>({
    max_tokens: run.max_tokens,
    max_cost: run.max_cost,
  });
  const resume = useRunAction(run.id, (id) => resumeRun(id, caps));
  const { usage, cost } = run;
  const reached =
    usage.total_tokens >= (caps.max_tokens ?? run.max_tokens ?? Infinity) ||
    (cost ?? 0) >= (caps.max_cost ?? run.max_cost ?? Infinity);
  return (
    <ActionDialog
      title="Resume this run"
      confirm="Resume"
      disabled={reached}
      mutation={resume}
      onClose={onClose}
    >
      <Text size="sm">
        It has used {run.tokens_estimated && "an estimated "}
        {formatPlural(usage.total_tokens, "token")}
        {cost !== null && ` and ${formatCost(cost)}`}. A cap is on the run's total, so it must be above that.
      </Text>
      <CapFields caps={caps} onChange={setCaps} placeholder="Unchanged" />
    </ActionDialog>
  );
}
