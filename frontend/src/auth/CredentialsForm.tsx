import { Button, Center, Paper, PasswordInput, Stack, TextInput, Title } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import type { ReactNode } from "react";
import { useSession } from "../api/account";
import { errorAt } from "../api/client";
import { useAction } from "../api/useAction";
import logo from "../shell/logo.svg";
import { usePageTitle } from "../shell/Page";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";

/** Holds its form back until the session has loaded, which is what sets the CSRF cookie. */
export function AuthCard({ title, children }: { title: string; children: ReactNode }) {
  const session = useSession();
  usePageTitle(title);
  return (
    <Center component="main" mih="100%" p="md" bg="var(--app-sunken)">
      <Paper withBorder shadow="xs" radius="lg" p="xl" w={400} maw="100%">
        <Stack>
          <img src={logo} alt="Loop Studio" width={40} height={40} />
          <Title order={1}>{title}</Title>
          {session.isPending && <Loading />}
          {session.isError && <ErrorNotice error={session.error} onRetry={session.refetch} />}
          {session.isSuccess && children}
        </Stack>
      </Paper>
    </Center>
  );
}

interface Props {
  action: string;
  passwordUse: "current-password" | "new-password";
  onSubmit: (credentials: { username: string; password: string; email?: string }) => Promise<void>;
}

export function CredentialsForm({ action, passwordUse, onSubmit }: Props) {
  const [username, setUsername] = useInputState("");
  const [password, setPassword] = useInputState("");
  const [email, setEmail] = useInputState("");
  const isNewAccount = passwordUse === "new-password";
  const { mutate, error, isPending } = useAction({
    mutationFn: () => onSubmit({ username, password, ...(isNewAccount && { email }) }),
  });
  const [usernameError, passwordError, emailError] = ["username", "password", "email"].map((field) =>
    errorAt(error, field),
  );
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
        {isNewAccount && (
          <TextInput
            label="Mail address (optional)"
            name="email"
            inputMode="email"
            autoComplete="email"
            autoCapitalize="none"
            value={email}
            onChange={setEmail}
            error={emailError}
          />
        )}
        {error && !usernameError && !passwordError && !emailError && <ErrorNotice error={error} />}
        <Button type="submit" loading={isPending}>
          {action}
        </Button>
      </Stack>
    </form>
  );
}
