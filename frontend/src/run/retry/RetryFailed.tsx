import { Text } from "@mantine/core";
import { useThrottledValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import type { Pass } from "../../api/runs";
import { getFailedCalls } from "../../api/runs";
import type { Run } from "../../api/types";
import { canRetry } from "../../execution/progress";
import { formatPlural } from "../../ui/format";
import { RetryButton } from "./RetryButton";

const REFRESH_MS = 2000;

/** The end of the failure bar: what it would take to do the failed items again. */
export function RetryFailed({ run, pass, failed }: { run: Run; pass: Pass; failed: number }) {
  // The retry of a trial runs the whole list, which is far more than its failures.
  const isOffered = run.can_edit && run.trial === null;
  const counted = useThrottledValue(failed, REFRESH_MS);
  const { data } = useQuery({
    queryKey: ["failed calls", run.id, pass, counted, run.status],
    queryFn: () => getFailedCalls(run.id, pass),
    placeholderData: keepPreviousData,
    enabled: isOffered,
    gcTime: 0,
  });
  if (!isOffered) return null;
  const label = failed === 1 ? "Retry it" : "Retry them";
  const calls = data?.calls ? `: ${data.exact ? "" : "about "}${formatPlural(data.calls, "call")}` : "";
  if (!canRetry(run)) {
    return (
      <Text size="sm" c="dimmed" flex="none">
        {label} when the run ends{calls}
      </Text>
    );
  }
  // A retry does all that is left of the run, so the count is shown only where that is no more than these items.
  return (
    <RetryButton
      run={run}
      size="compact-sm"
      variant="default"
      flex="none"
      leftSection={<RotateCw size={13} />}
    >
      {label}
      {data?.is_all ? calls : data?.left ? ", and run the rest…" : "…"}
    </RetryButton>
  );
}
