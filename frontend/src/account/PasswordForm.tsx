import { Button, Group, PasswordInput, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { changePassword } from "../api/account";
import { errorAt } from "../api/client";
import { useAction } from "../api/useAction";
import { ErrorNotice } from "../ui/ErrorNotice";

const EMPTY = { current: "", password: "" };

export function PasswordForm({ username }: { username: string }) {
  const [typed, setTyped] = useState(EMPTY);
  const change = useAction({ mutationFn: () => changePassword(typed), onSuccess: () => setTyped(EMPTY) });
  const input = (field: keyof typeof typed) => ({
    required: true,
    withAsterisk: false,
    visibilityToggleButtonProps: { "aria-label": "Show what I typed", tabIndex: 0 },
    value: typed[field],
    error: errorAt(change.error, field),
    onChange: ({ target }: { target: { value: string } }) => setTyped({ ...typed, [field]: target.value }),
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        change.mutate();
      }}
    >
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={username} />
      <Stack gap="sm">
        <Group grow align="start">
          <PasswordInput label="Current password" autoComplete="current-password" {...input("current")} />
          <PasswordInput label="New password" autoComplete="new-password" {...input("password")} />
        </Group>
        {change.error && !input("current").error && !input("password").error && (
          <ErrorNotice error={change.error} />
        )}
        <Group>
          <Button type="submit" variant="default" loading={change.isPending}>
            Change password
          </Button>
          <Text size="sm" role="status">
            {change.isSuccess && "Changed. Your other browsers have been logged out."}
          </Text>
        </Group>
      </Stack>
    </form>
  );
}
