import { Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { deleteSecret, type Secret } from "../api/secrets";
import { ActionDialog } from "../run/actions/ActionDialog";

export function DeleteSecretDialog({ stored, onClose }: { stored: Secret; onClose: () => void }) {
  const remove = useMutation({ mutationFn: () => deleteSecret(stored.id) });
  return (
    <ActionDialog
      title={`Delete “${stored.name}”?`}
      confirm="Delete"
      destructive
      mutation={remove}
      onClose={onClose}
    >
      <Text size="sm">
        Steps that read it will fail until you add it again. Runs that are going keep using it until they
        stop.
      </Text>
    </ActionDialog>
  );
}
