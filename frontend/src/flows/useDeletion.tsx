import { Button, Group, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { lazy } from "react";
import { ApiError } from "../api/client";
import { deleteFlow, restoreFlow } from "../api/flows";
import { useAction } from "../api/useAction";
import { notifyError } from "../ui/ErrorNotice";
import { OnDemand } from "../ui/OnDemand";

const ActionDialog = lazy(async () => ({
  default: (await import("../ui/ActionDialog")).ActionDialog,
}));

type FlowToDelete = { id: string; name: string };

const isInUse = (error: Error | null) => error instanceof ApiError && error.status === 409;

function offerUndo({ id, name }: FlowToDelete) {
  const undo = () => restoreFlow(id).then(() => notifications.hide(notice), notifyError);
  const notice: string = notifications.show({
    color: "gray",
    autoClose: 15_000,
    message: (
      <Group component="span" justify="space-between" wrap="nowrap">
        <Text span size="sm" c="bright" truncate>
          Deleted “{name}”
        </Text>
        {/* What had the focus has gone with the flow. */}
        <Button autoFocus size="xs" variant="light" flex="none" onClick={undo}>
          Undo
        </Button>
      </Group>
    ),
  });
}

/** Deletes at once and offers to undo it. `question` asks first if something would stop that undoing cannot restart. */
export function useDeletion(onDeleted?: () => void) {
  async function remove(flow: FlowToDelete, force: boolean) {
    await deleteFlow(flow.id, force);
    onDeleted?.();
    offerUndo(flow);
  }
  const gently = useAction({
    mutationFn: (flow: FlowToDelete) => remove(flow, false),
    onError: (error) => isInUse(error) || notifyError(error),
  });
  const flow = gently.variables;
  const byForce = useAction({ mutationFn: async () => flow && remove(flow, true) });
  const question = flow && isInUse(gently.error) && (
    <OnDemand>
      <ActionDialog
        title={`Delete “${flow.name}”?`}
        confirm="Delete"
        destructive
        mutation={byForce}
        onClose={() => [gently, byForce].map((mutation) => mutation.reset())}
      >
        <Text size="sm">{gently.error?.message}</Text>
        <Text size="sm" c="dimmed">
          You can restore the flow later, with all its results.
        </Text>
      </ActionDialog>
    </OnDemand>
  );
  return { remove: gently.mutate, question };
}
