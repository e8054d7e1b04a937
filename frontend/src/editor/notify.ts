import { type NotificationData, notifications } from "@mantine/notifications";

/** At the top, since the canvas has its toolbar at the bottom. */
export function notify(notification: NotificationData): void {
  notifications.show({
    position: "top-center",
    mt: 44,
    closeButtonProps: { "aria-label": "Dismiss" },
    ...notification,
  });
}
