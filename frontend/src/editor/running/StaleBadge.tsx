import { Badge } from "@mantine/core";
import { History } from "lucide-react";
import { useRunning } from "./store";

export function StaleBadge({ reason }: { reason: string }) {
  return (
    <Badge
      component="span"
      color="yellow"
      fz="xs"
      px={6}
      flex="none"
      title={reason}
      leftSection={<History size={12} />}
    >
      Stale
    </Badge>
  );
}

/** For the card of a step that was edited since it last ran. */
export function StaleIndicator({ id }: { id: string }) {
  const isStale = useRunning(({ trials }) => trials?.stale.includes(id) ?? false);
  return isStale ? <StaleBadge reason="Edited since its last result" /> : null;
}
