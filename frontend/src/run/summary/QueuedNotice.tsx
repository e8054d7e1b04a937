import { Alert, Anchor } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { Clock } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import type { Run } from "../../api/types";

// Most runs are queued for a moment only.
const PATIENCE_MS = 5000;

/** Why a queued run has not begun. */
export function QueuedNotice({ run: { waits_for: trial, parent } }: { run: Run }) {
  const [isLate, setLate] = useState(false);
  useTimeout(() => setLate(true), PATIENCE_MS, { autoInvoke: true });
  if (!trial && (!isLate || parent)) return null;
  return (
    <Alert color="gray" p="xs" role="status" icon={<Clock size={16} />}>
      {trial ? (
        <>
          It begins when{" "}
          <Anchor component={Link} to={`/runs/${trial}`} inherit c="inherit" underline="always">
            the trial before it
          </Anchor>{" "}
          ends, so that no call is paid for twice. Cancel that trial to begin now.
        </>
      ) : (
        <>
          No worker has taken it up yet. On several machines, check that <code>loopstudio worker</code> is
          running.
        </>
      )}
    </Alert>
  );
}
