import type { FlowSample } from "../../api/trials";
import { formatPlural } from "../../ui/format";

export const TRIAL_ITEMS = 3;

/** "Try 154 items". Before the server has answered, it is that of a new flow. */
export function tryLabel(sample: FlowSample | undefined): string {
  if (!sample || sample.kind === "first") return `Try ${formatPlural(sample?.size ?? TRIAL_ITEMS, "item")}`;
  const items = sample.items ?? (sample.kind === "per_value" || sample.problem ? null : sample.size);
  return items === null ? "Try the sample" : `Try ${formatPlural(items, "item")}`;
}
