import { Alert, Button, Group, Text } from "@mantine/core";
import { Inbox, User } from "lucide-react";
import { Link } from "react-router";
import type { Run } from "../../api/types";
import { useOpenCount } from "../../inbox/useOpenCount";
import { inboxPath } from "../../inbox/view";
import { formatPlural } from "../../ui/format";

/** The open questions of a run that has not ended, and of its children. */
export function WaitingNotice({ run }: { run: Run }) {
  const answerable = useOpenCount(run.id);
  const count = run.can_edit ? answerable : run.open_asks;
  if (count === 0) return null;
  return (
    <Alert role="status" color="yellow" px="xs" py={6}>
      <Group gap="xs" mih={26}>
        <User size={16} />
        <Text size="sm" flex={1}>
          <b>{formatPlural(count, "question")}</b> {count === 1 ? "waits" : "wait"} for{" "}
          {run.can_edit ? "an answer" : "an editor or a reviewer"}.
        </Text>
        {run.can_edit && (
          <Button
            component={Link}
            to={inboxPath({ run: run.id })}
            variant="default"
            size="compact-sm"
            leftSection={<Inbox size={14} />}
          >
            Answer in the inbox
          </Button>
        )}
      </Group>
    </Alert>
  );
}
