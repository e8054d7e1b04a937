import { Button, Group, NativeSelect, Stack } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { fieldErrors } from "../api/client";
import { useWorkspace } from "../shell/workspaces";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/ErrorNotice";

/** The props of a connection's dialog and of a secret's. */
export interface FormProps<Resource> {
  /** Absent for a new one. */
  stored?: Resource;
  workspaces: { id: number; name: string }[];
  onClose: () => void;
}

interface Props extends FormProps<unknown> {
  noun: string;
  /** Shown at the foot, unless it is about fields, which show their own. */
  error: Error | null;
  isSaving: boolean;
  onSave: (workspace: number | undefined) => void;
  children: ReactNode;
}

export function ResourceForm({
  noun,
  stored,
  workspaces,
  error,
  isSaving,
  onSave,
  onClose,
  children,
}: Props) {
  const chosen = useWorkspace().id;
  const [workspace, setWorkspace] = useState(
    (workspaces.find(({ id }) => id === chosen) ?? workspaces[0])?.id,
  );
  // With only one to add to, it is still named if another is the chosen one.
  const namesWorkspace = workspaces.length > 1 || (workspace !== chosen && Boolean(workspaces[0]?.name));
  return (
    <Dialog title={`${stored ? "Edit" : "Add"} ${noun}`} size={520} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSave(workspace);
        }}
      >
        <Stack gap="sm">
          {!stored && namesWorkspace && (
            <NativeSelect
              label="Workspace"
              data={workspaces.map(({ id, name }) => ({ value: String(id), label: name }))}
              value={workspace}
              onChange={(event) => setWorkspace(Number(event.target.value))}
            />
          )}
          {children}
          {error && !fieldErrors(error) && <ErrorNotice error={error} />}
          <Group justify="flex-end" gap="xs" mt="xs">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={isSaving}>
              Save
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
