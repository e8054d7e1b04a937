import { Anchor } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { isLoggedOut } from "../api/client";
import { loginPath } from "../auth/nextPath";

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
