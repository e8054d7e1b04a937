import { Button, Group, Stack, Text, Title } from "@mantine/core";
import { Bell } from "lucide-react";
import { useState } from "react";
import { type Notification, useNotifications } from "../api/notifications";
import { ErrorNotice } from "../ui/ErrorNotice";
import { NotificationCard } from "./NotificationCard";
import { NotificationDialog } from "./NotificationDialog";

/** For editors only: nobody else is told where a flow's notices go. */
export function NotificationsPanel({ flowId }: { flowId: string }) {
  const listed = useNotifications(flowId);
  const [dialog, setDialog] = useState<{ stored?: Notification }>();
  return (
    <Stack component="section" aria-label="Notifications" mt="lg">
      <Group justify="space-between" align="start">
        <div>
          <Title order={2}>Notifications</Title>
          <Text c="dimmed" size="sm" mt={4}>
            {listed.data?.length === 0 && "Nobody is told yet when a run fails. "}A notice has counts and a
            link, and no row's data. Trials send none.
          </Text>
        </div>
        <Button variant="default" leftSection={<Bell size={15} />} onClick={() => setDialog({})}>
          Add notification
        </Button>
      </Group>
      {listed.error && <ErrorNotice error={listed.error} onRetry={listed.refetch} />}
      {listed.data?.map((stored) => (
        <NotificationCard key={stored.id} notification={stored} onEdit={() => setDialog({ stored })} />
      ))}
      {dialog && <NotificationDialog {...dialog} flowId={flowId} onClose={() => setDialog(undefined)} />}
    </Stack>
  );
}
