import { Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { deleteConnection } from "../api/connections";
import type { Connection } from "../api/types";
import { ActionDialog } from "../run/actions/ActionDialog";

export function DeleteConnectionDialog({ stored, onClose }: { stored: Connection; onClose: () => void }) {
  const remove = useMutation({ mutationFn: () => deleteConnection(stored.id) });
  return (
    <ActionDialog
      title={`Delete “${stored.name}”?`}
      confirm="Delete"
      destructive
      mutation={remove}
      onClose={onClose}
    >
      <Text size="sm">
        Steps that name it cannot run until you pick another.
        {stored.is_default && " The next connection, if there is one, becomes the default."} Runs that are
        going keep using it until they stop.
      </Text>
    </ActionDialog>
  );
}
