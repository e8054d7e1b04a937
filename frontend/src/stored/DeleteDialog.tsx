import { Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { ActionDialog } from "../ui/ActionDialog";

interface Props {
  name: string;
  consequence: string;
  onDelete: () => Promise<unknown>;
  onClose: () => void;
}

export function DeleteDialog({ name, consequence, onDelete, onClose }: Props) {
  const remove = useMutation({ mutationFn: onDelete });
  return (
    <ActionDialog
      title={`Delete “${name}”?`}
      confirm="Delete"
      destructive
      mutation={remove}
      onClose={onClose}
    >
      <Text size="sm">{consequence} Runs that are going keep using it until they stop.</Text>
    </ActionDialog>
  );
}
