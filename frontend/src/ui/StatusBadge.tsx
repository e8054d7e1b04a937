import { Badge } from "@mantine/core";
import {
  Ban,
  Check,
  Clock,
  Eye,
  Flag,
  History,
  Hourglass,
  Loader,
  type LucideIcon,
  Minus,
  Pause,
  Send,
  TriangleAlert,
  User,
  X,
} from "lucide-react";
import type { Iteration, RunStatus, StepRecord, TableRow } from "../api/types";

export type Status =
  | RunStatus
  | Iteration["status"]
  | StepRecord["status"]
  | "all_failed"
  | "stale"
  | "flagged"
  | "at_provider"
  | NonNullable<TableRow["mail"]>;

export const STATUSES: Record<Status, { label: string; color: string; Icon: LucideIcon }> = {
  queued: { label: "Queued", color: "gray", Icon: Clock },
  running: { label: "Running", color: "blue", Icon: Loader },
  waiting: { label: "Waiting", color: "yellow", Icon: User },
  at_provider: { label: "At provider", color: "cyan", Icon: Hourglass },
  paused: { label: "Paused", color: "yellow", Icon: Pause },
  succeeded: { label: "Done", color: "green", Icon: Check },
  partial: { label: "Partly done", color: "orange", Icon: TriangleAlert },
  stale: { label: "Stale", color: "yellow", Icon: History },
  flagged: { label: "Flagged", color: "yellow", Icon: Flag },
  failed: { label: "Failed", color: "red", Icon: X },
  all_failed: { label: "All failed", color: "red", Icon: X },
  cancelled: { label: "Cancelled", color: "gray", Icon: Ban },
  not_run: { label: "Not run", color: "gray", Icon: Minus },
  sent: { label: "Sent", color: "green", Icon: Send },
  sent_earlier: { label: "Sent earlier", color: "teal", Icon: History },
  shown: { label: "Only shown", color: "blue", Icon: Eye },
  rejected: { label: "Rejected", color: "gray", Icon: Ban },
  skipped: { label: "Skipped", color: "gray", Icon: Minus },
};

/** How a run or an item reads, which is worse than its status if what is inside it failed. */
export function statusOf(thing: {
  status: Status;
  all_failed?: boolean;
  is_partial?: boolean;
  waiting_for?: string | null;
}): Status {
  if (thing.status === "waiting" && thing.waiting_for === "provider") return "at_provider";
  if (thing.all_failed) return "all_failed";
  return thing.is_partial ? "partial" : thing.status;
}

export function StatusBadge({ status }: { status: Status }) {
  const { label, color, Icon } = STATUSES[status];
  return (
    <Badge
      component="span"
      color={color}
      fz="xs"
      px={8}
      flex="none"
      miw="max-content"
      leftSection={<Icon size={12} />}
    >
      {label}
    </Badge>
  );
}
