import { Alert, Anchor, Button, Group, List, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { CircleAlert } from "lucide-react";
import { useLocation } from "react-router";
import { ApiError, isLoggedOut } from "../api/client";
import { loginPath } from "../api/nextPath";

/** A failed request: its sentence, a refusal's problems, and the way forward. */
export function ErrorNotice({ error, onRetry }: { error: Error; onRetry?: () => void }) {
  const location = useLocation();
  const failure = error instanceof ApiError ? error : undefined;
  const loggedOut = isLoggedOut(error);
  const messages = new Set(failure?.body.problems?.map(({ message }) => message));
  const problems = [...messages].filter((message) => !error.message.includes(message));
  return (
    <Alert color="red" icon={<CircleAlert size={16} />} p="sm" flex="none">
      <Group justify="space-between" gap="xs">
        <Text size="sm">{error.message}</Text>
        {loggedOut ? (
          // A full load asks for the session again, and with it for a CSRF cookie.
          <Button component="a" href={loginPath(location)} size="compact-xs" variant="default">
            Log in
          </Button>
        ) : (
          onRetry && (
            <Button size="compact-xs" variant="default" onClick={() => onRetry()}>
              Try again
            </Button>
          )
        )}
      </Group>
      {problems.length > 0 && (
        <List size="sm" mt={4}>
          {problems.map((message) => (
            <List.Item key={message}>{message}</List.Item>
          ))}
        </List>
      )}
    </Alert>
  );
}

export function notifyError(error: Error): void {
  notifications.show({
    color: "red",
    message: isLoggedOut(error) ? (
      <>
        {error.message}{" "}
        <Anchor href={loginPath(window.location)} inherit underline="always">
          Log in
        </Anchor>
      </>
    ) : (
      error.message
    ),
    autoClose: 10_000,
  });
}
