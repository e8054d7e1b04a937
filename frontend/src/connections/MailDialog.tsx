import { Button, Group, NativeSelect, PasswordInput, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useState } from "react";
import { errorAt, fieldErrors } from "../api/client";
import { type MailConnection, saveMailConnection, testMailConnection } from "../api/mail";
import { useAction } from "../api/useAction";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/ErrorNotice";
import { NumberField } from "../ui/NumberField";
import { MailTestResult } from "./MailTestResult";

export const SECURITIES = {
  starttls: { label: "STARTTLS", port: "587" },
  tls: { label: "TLS", port: "465" },
  none: { label: "No encryption", port: "25" },
};

type Security = keyof typeof SECURITIES;

function typedFrom(stored?: MailConnection) {
  return {
    host: stored?.host ?? "",
    security: stored?.security ?? "starttls",
    port: String(stored?.port ?? SECURITIES.starttls.port),
    user: stored?.user ?? "",
    password: "",
    sender: stored?.sender ?? "",
    messages_per_minute: stored?.messages_per_minute ?? null,
  };
}

type Typed = ReturnType<typeof typedFrom>;

/** The usual ports and their securities follow each other, unless the person has chosen an unusual one. */
function matched(before: Typed, changes: Partial<Typed>): Partial<Typed> {
  if (changes.security && before.port === SECURITIES[before.security].port) {
    return { port: SECURITIES[changes.security].port };
  }
  if (changes.port === SECURITIES.tls.port) return { security: "tls" };
  return changes.port === SECURITIES.starttls.port ? { security: "starttls" } : {};
}

interface Props {
  workspace: number;
  /** Absent for a new one. */
  stored?: MailConnection;
  onClose: () => void;
}

export function MailDialog({ workspace, stored, onClose }: Props) {
  const [typed, setTyped] = useState(() => typedFrom(stored));
  const settings = { ...typed, port: Number(typed.port) || null, password: typed.password || undefined };
  const save = useAction({ mutationFn: () => saveMailConnection(workspace, settings) });
  const test = useAction({
    mutationFn: (send: boolean) => testMailConnection(workspace, { ...settings, send }),
  });
  const error = save.error ?? test.error;
  const saved = typedFrom(stored);
  const hasMoved = (["host", "port", "security", "user"] as const).some((key) => typed[key] !== saved[key]);
  const keeping = hasMoved || stored?.fault ? "Enter it again" : "Saved. Leave empty to keep it";

  function change(changes: Partial<Typed>) {
    setTyped((before) => ({ ...before, ...matched(before, changes), ...changes }));
    if (save.isError) save.reset();
    test.reset();
  }

  function runTest(send: boolean) {
    save.reset();
    test.mutate(send);
  }

  const bind = (field: "host" | "port" | "user" | "password" | "sender") => ({
    autoComplete: "off",
    spellCheck: false,
    value: typed[field],
    error: errorAt(error, field),
    onChange: (event: { target: { value: string } }) => change({ [field]: event.target.value }),
  });

  return (
    <Dialog title={`${stored ? "Edit" : "Add"} mail server`} size={520} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(undefined, { onSuccess: onClose });
        }}
      >
        <Stack gap="sm">
          <TextInput label="SMTP server" placeholder="smtp.example.com" data-autofocus {...bind("host")} />
          <SimpleGrid cols={2}>
            <NativeSelect
              label="Security"
              data={Object.entries(SECURITIES).map(([value, { label }]) => ({ value, label }))}
              value={typed.security}
              error={errorAt(error, "security")}
              onChange={(event) => change({ security: event.target.value as Security })}
            />
            <TextInput
              label="Port"
              placeholder={SECURITIES[typed.security].port}
              inputMode="numeric"
              {...bind("port")}
              onChange={(event) => change({ port: event.target.value.replace(/\D/g, "") })}
            />
          </SimpleGrid>
          <TextInput
            label="User name"
            placeholder="Leave empty if the server needs no login"
            {...bind("user")}
          />
          <PasswordInput
            label="Password"
            placeholder={saved.user && typed.user ? keeping : "Many providers need an app password here"}
            {...bind("password")}
            // Keeps the browser from filling in the studio's own password.
            autoComplete="new-password"
          />
          <Group gap="md" align="start">
            <TextInput
              flex="1 1 14rem"
              label="Sender"
              placeholder={typed.user.includes("@") ? typed.user : "Support <support@example.com>"}
              {...bind("sender")}
            />
            <NumberField
              w={120}
              label="Mails a minute"
              placeholder="30"
              isWhole
              defaultValue={typed.messages_per_minute}
              error={errorAt(error, "messages_per_minute")}
              onChange={(messages_per_minute) => change({ messages_per_minute })}
            />
          </Group>
          {error && !fieldErrors(error) && <ErrorNotice error={error} />}
          {test.data && <MailTestResult result={test.data} onSend={() => runTest(true)} />}
          <Group gap="xs" mt="xs">
            <Button variant="default" mr="auto" loading={test.isPending} onClick={() => runTest(false)}>
              Test
            </Button>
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
