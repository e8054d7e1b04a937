import { Button, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { errorAt } from "../api/client";
import { useAction } from "../api/useAction";
import { ErrorNotice } from "../ui/ErrorNotice";

interface Props {
  action: string;
  passwordUse: "current-password" | "new-password";
  onSubmit: (credentials: { username: string; password: string }) => Promise<void>;
}

export function CredentialsForm({ action, passwordUse, onSubmit }: Props) {
  const [username, setUsername] = useInputState("");
  const [password, setPassword] = useInputState("");
  const { mutate, error, isPending } = useAction({ mutationFn: () => onSubmit({ username, password }) });
  const [usernameError, passwordError] = [errorAt(error, "username"), errorAt(error, "password")];
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        mutate();
      }}
    >
      <Stack>
        <TextInput
          label="Username"
          name="username"
          autoComplete="username"
          autoCapitalize="none"
          autoFocus
          required
          withAsterisk={false}
          value={username}
          onChange={setUsername}
          error={usernameError}
        />
        <PasswordInput
          label="Password"
          name="password"
          autoComplete={passwordUse}
          required
          withAsterisk={false}
          visibilityToggleButtonProps={{ "aria-label": "Show what I typed", tabIndex: 0 }}
          value={password}
          onChange={setPassword}
          error={passwordError}
        />
        {error && !usernameError && !passwordError && <ErrorNotice error={error} />}
        <Button type="submit" loading={isPending}>
          {action}
        </Button>
      </Stack>
    </form>
  );
}
