import { Text } from "@mantine/core";
import { cancelRun } from "../../api/runs";
import type { Run } from "../../api/types";
import { ActionDialog } from "../../ui/ActionDialog";
import { useRunAction } from "./useRunAction";

export function CancelDialog({ run, onClose }: { run: Run; onClose: () => void }) {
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
      </Text>
    </ActionDialog>
  );
}
