import { Alert, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { ApiError } from "../api/client";
import { useAction } from "../api/useAction";
import { ActionDialog } from "../ui/ActionDialog";

interface Props {
  name: string;
  consequence: string;
  onDelete: (force: boolean) => Promise<unknown>;
  onClose: () => void;
}

const isInUse = (error: Error | null) => error instanceof ApiError && error.status === 409;

/** Asks once more if the server says that something uses it. */
export function DeleteDialog({ name, consequence, onDelete, onClose }: Props) {
  const [uses, setUses] = useState<string>();
  const gently = useAction({
    mutationFn: () => onDelete(false),
    onError: (error) => isInUse(error) && setUses(error.message),
  });
  const byForce = useAction({ mutationFn: () => onDelete(true) });
  // A dialog of its own, so that a second click or Enter meant for the first does not answer it.
  return uses ? (
    <ActionDialog
      key="in use"
      title={`“${name}” is in use`}
      confirm="Delete anyway"
      destructive
      mutation={byForce}
      onClose={onClose}
    >
      <Alert color="yellow" p="sm" icon={<TriangleAlert size={16} />}>
        {uses}
      </Alert>
      <Text size="sm">{consequence}</Text>
    </ActionDialog>
  ) : (
    <ActionDialog
      title={`Delete “${name}”?`}
      confirm="Delete"
      destructive
      mutation={gently}
      onClose={onClose}
    >
      <Text size="sm">{consequence}</Text>
    </ActionDialog>
  );
}
