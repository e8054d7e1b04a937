import { PasswordInput, TextInput } from "@mantine/core";
import { useState } from "react";
import { errorAt } from "../api/client";
import { createSecret, type Secret, updateSecret } from "../api/secrets";
import { useAction } from "../api/useAction";
import { type FormProps, ResourceForm } from "../resources/ResourceForm";

export function SecretDialog(props: FormProps<Secret>) {
  const { stored, onClose } = props;
  const [typed, setTyped] = useState({
    name: stored?.name ?? "",
    value: "",
    hosts: stored?.hosts.join(", ") ?? "",
  });
  const save = useAction({
    mutationFn: (workspace?: number) => {
      const { name, value } = typed;
      const hosts = typed.hosts.split(/[\s,]+/).filter(Boolean);
      return stored
        ? updateSecret(stored.id, { name, hosts, value: value || undefined })
        : createSecret({ name, hosts, value, workspace });
    },
  });

  const input = (field: keyof typeof typed) => ({
    value: typed[field],
    error: errorAt(save.error, field),
    spellCheck: false,
    onChange({ target }: { target: { value: string } }) {
      setTyped((before) => ({ ...before, [field]: target.value }));
      if (save.isError) save.reset();
    },
  });

  return (
    <ResourceForm
      {...props}
      noun="secret"
      error={save.error}
      isSaving={save.isPending}
      onSave={(workspace) => save.mutate(workspace, { onSuccess: onClose })}
    >
      <TextInput
        label="Name"
        placeholder="CRM_KEY"
        description={
          stored && typed.name !== stored.name && `Steps that read “${stored.name}” will need the new name.`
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
        description="A step that would send it anywhere else fails. Type * to allow any host, even one that comes from a cell."
        inputWrapperOrder={["label", "input", "description", "error"]}
        autoComplete="off"
        {...input("hosts")}
      />
    </ResourceForm>
  );
}
