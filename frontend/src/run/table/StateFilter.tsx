import { SegmentedControl } from "@mantine/core";
import type { LoopCounts } from "../../api/types";
import { formatCount } from "../../ui/format";
import { STATUSES } from "../../ui/StatusBadge";
import { STATES, type State } from "../view";

interface Props {
  counts: LoopCounts;
  ended: boolean;
  value: State | undefined;
  onChange: (state: State | undefined) => void;
}

export function StateFilter({ counts, ended, value, onChange }: Props) {
  // While the run moves its usual states stay put, so that none slips from under the pointer.
  const usual = ended ? ["succeeded", "failed"] : ["succeeded", "failed", "running", "queued"];
  const options = STATES.filter((state) => usual.includes(state) || counts[state] > 0 || state === value).map(
    (state) => ({
      value: state,
      label: `${STATUSES[state === "queued" && ended ? "not_run" : state].label} ${formatCount(counts[state])}`,
    }),
  );
  return (
    <SegmentedControl
      aria-label="Filter by state"
      withItemsBorders={false}
      data={[{ value: "all", label: `All ${formatCount(counts.total)}` }, ...options]}
      value={value ?? "all"}
      onChange={(chosen) => onChange(STATES.find((state) => state === chosen))}
    />
  );
}
