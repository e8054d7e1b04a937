import { Alert } from "@mantine/core";
import { CircleAlert, Pause } from "lucide-react";
import type { Run } from "../../api/types";
import { Value } from "../../ui/Value";

/** Why the run failed or paused. */
export function StopNotice({ run }: { run: Run }) {
  if (run.status === "paused") {
    return (
      <Alert color="yellow" p="xs" icon={<Pause size={16} />}>
        <Value value={`${run.reason ?? "The run is paused."} Finished work is kept.`} />
      </Alert>
    );
  }
  if (!run.error) return null;
  return (
    <Alert color="red" p="xs" icon={<CircleAlert size={16} />}>
      <Value value={run.error} />
    </Alert>
  );
}
