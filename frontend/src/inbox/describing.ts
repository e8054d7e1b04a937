import { isObject, valueText } from "../api/json";
import type { Ask } from "../api/types";
import { formatPath } from "../run/view";

const GLIMPSE_LENGTH = 200;

/** "Triage · Run 14 · Item 1,860". */
export function describeOrigin({ flow_name, run_number, iteration }: Ask): string {
  return [flow_name, `Run ${run_number}`, iteration.length > 0 && `Item ${formatPath(iteration)}`]
    .filter(Boolean)
    .join(" · ");
}

/** A line that tells an item from the others, since a loop often asks the same of each. */
export function glimpse({ item }: Ask): string {
  const values = isObject(item) ? Object.values(item) : [item ?? undefined];
  return values
    .map((value) => valueText(value))
    .filter(Boolean)
    .join(" · ")
    .slice(0, GLIMPSE_LENGTH);
}
