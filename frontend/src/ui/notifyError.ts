import { notifications } from "@mantine/notifications";

export function notifyError(error: Error): void {
  notifications.show({
    color: "red",
    message: error.message,
    autoClose: 10_000,
  });
}
