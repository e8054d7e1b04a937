import { Button, Group, NativeSelect, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { ApiError } from "../api/client";
import { createSecret, type Secret, updateSecret } from "../api/secrets";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/ErrorNotice";

interface Props {
  /** Absent for a new secret. */
  stored?: Secret;
  workspaces: { id: number; name: string }[];
  onClose: () => void;
}

export function SecretDialog({ stored, workspaces, onClose }: Props) {
  const [typed, setTyped] = useState({
    name: stored?.name ?? "",
    value: "",
    hosts: stored?.hosts.join(", ") ?? "",
  });
  const [workspace, setWorkspace] = useState(workspaces[0]?.id);
  const save = useMutation({
    mutationFn: () => {
      const { name, value } = typed;
      const hosts = typed.hosts.split(/[\s,]+/).filter(Boolean);
      return stored
        ? updateSecret(stored.id, { name, hosts, value: value || undefined })
        : createSecret({ name, hosts, value, workspace });
    },
  });
  const fields = save.error instanceof ApiError ? save.error.body.fields : undefined;

  const input = (field: keyof typeof typed) => ({
    value: typed[field],
    error: fields?.[field]?.join(" "),
    spellCheck: false,
    onChange({ target }: { target: { value: string } }) {
      setTyped((before) => ({ ...before, [field]: target.value }));
      if (save.isError) save.reset();
    },
  });

  return (
    <Dialog title={stored ? "Edit secret" : "Add secret"} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(undefined, { onSuccess: onClose });
        }}
      >
        <Stack gap="sm">
          {!stored && workspaces.length > 1 && (
            <NativeSelect
              label="Workspace"
              data={workspaces.map(({ id, name }) => ({ value: String(id), label: name }))}
              value={workspace}
              onChange={(event) => setWorkspace(Number(event.target.value))}
            />
          )}
          <TextInput
            label="Name"
            placeholder="CRM_KEY"
            description={
              stored &&
              typed.name !== stored.name &&
              `Steps that read “${stored.name}” will need the new name.`
            }
            inputWrapperOrder={["label", "input", "description", "error"]}
            autoComplete="off"
            data-autofocus={!stored || undefined}
            {...input("name")}
          />
          <PasswordInput
            label="Value"
            placeholder={stored ? "Saved. Leave empty to keep it" : "Paste it. It is never shown again"}
            // Keeps the browser from filling in the studio's own password.
            autoComplete="new-password"
            data-autofocus={Boolean(stored) || undefined}
            {...input("value")}
          />
          <TextInput
            label="Only for these hosts"
            placeholder="api.example.com, *.example.org"
            description="A step that would send it anywhere else fails. Leave empty to allow any host."
            inputWrapperOrder={["label", "input", "description", "error"]}
            autoComplete="off"
            {...input("hosts")}
          />
          {save.error && !fields && <ErrorNotice error={save.error} />}
          <Group justify="flex-end" gap="xs" mt="xs">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={save.isPending}>
              Save
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
