import { SegmentedControl } from "@mantine/core";
import type { ItemCounts } from "../../api/types";
import { formatCount } from "../../ui/format";
import { STATES, type State } from "../view";
import { stateLabel } from "./filters";

interface Props {
  counts: ItemCounts;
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
      label: `${stateLabel(state, ended)} ${formatCount(counts[state])}`,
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
