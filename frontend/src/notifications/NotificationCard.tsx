import { Alert, Anchor, Badge, Button, Group, Text } from "@mantine/core";
import { Bell, Mail } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import {
  deleteNotification,
  isSending,
  type Notice,
  type Notification,
  sendTest,
} from "../api/notifications";
import { useAction } from "../api/useAction";
import { ResourceCard } from "../resources/ResourceCard";
import { ActionDialog } from "../ui/ActionDialog";
import { notifyError } from "../ui/ErrorNotice";
import { TimeAgo } from "../ui/TimeAgo";
import { nameOf, whenOf } from "./wording";

function outcomeOf(notices: Notice[]): [label: string, color: string] {
  const delivered = notices.filter(({ state }) => state === "delivered").length;
  if (delivered === notices.length) return ["Delivered", "green"];
  if (notices.some(({ state, fault }) => state === "pending" && fault)) return ["Trying again", "orange"];
  if (notices.some(isSending)) return ["Sending", "blue"];
  return delivered ? [`Delivered to ${delivered} of ${notices.length}`, "orange"] : ["Not delivered", "red"];
}

function whatFollows({ state, attempts, next_at }: Notice): string {
  if (next_at) return `The next attempt is at ${new Date(next_at).toLocaleTimeString()}.`;
  return state === "failed" && attempts > 1 ? `It was tried ${attempts} times.` : "";
}

function LastDelivery({ delivery }: { delivery: Notification["last_delivery"] }) {
  if (!delivery)
    return (
      <Text size="sm" c="dimmed">
        It has sent nothing yet.
      </Text>
    );
  const { notices, run, status, headline, created_at } = delivery;
  const [label, color] = outcomeOf(notices);
  const faulty = notices.filter(({ fault }) => fault);
  return (
    <>
      <Group gap="xs" role="status" style={{ overflowWrap: "anywhere" }}>
        <Badge color={color}>{label}</Badge>
        {run ? (
          <Anchor component={Link} to={`/runs/${run}`} size="sm">
            {headline}
          </Anchor>
        ) : (
          <Text size="sm">{status === "test" ? "A test" : headline}</Text>
        )}
        <Text size="sm" c="dimmed">
          <TimeAgo time={created_at} />
        </Text>
      </Group>
      {faulty.length > 0 && (
        <Alert color="orange" p="xs" style={{ overflowWrap: "anywhere" }}>
          {faulty.map((notice) => (
            <div key={notice.to}>
              {notice.to && <b>{notice.to}: </b>}
              {notice.fault} {whatFollows(notice)}
            </div>
          ))}
        </Alert>
      )}
    </>
  );
}

export function NotificationCard({
  notification,
  onEdit,
}: {
  notification: Notification;
  onEdit: () => void;
}) {
  const { id, format, on, to, last_delivery } = notification;
  const name = nameOf(notification);
  const [isDeleting, setIsDeleting] = useState(false);
  const test = useAction({ mutationFn: () => sendTest(id), onError: notifyError });
  const remove = useAction({ mutationFn: () => deleteNotification(id) });
  return (
    <ResourceCard
      name={name}
      icon={format === "mail" ? Mail : Bell}
      color="orange"
      facts={[[whenOf(on)], to.length > 1 ? [to.join(", ")] : []]}
      onEdit={onEdit}
      onDelete={() => setIsDeleting(true)}
      action={
        <Button variant="default" size="xs" loading={test.isPending} onClick={() => test.mutate()}>
          Send a test
        </Button>
      }
    >
      <LastDelivery delivery={last_delivery} />
      {isDeleting && (
        <ActionDialog
          title={`Delete “${name}”?`}
          confirm="Delete"
          destructive
          mutation={remove}
          onClose={() => setIsDeleting(false)}
        >
          <Text size="sm">Nothing more is sent there, not even a notice that is still being tried.</Text>
        </ActionDialog>
      )}
    </ResourceCard>
  );
}
