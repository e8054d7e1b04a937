import { Anchor } from "@mantine/core";
import { Link } from "react-router";
import { isObject, valueText } from "../api/json";
import type { Ask } from "../api/types";
import { filesIn, isFileValue, titleOf } from "../documents/file";
import { formatPath, stepPath } from "../execution/view";

const PREVIEW_LENGTH = 200;

/** "Triage · Run 14 · Item 1,860". */
export function describeOrigin({ flow_name, run_number, in_trial, iteration }: Ask): string {
  return [
    flow_name,
    `${in_trial ? "Trial" : "Run"} ${run_number}`,
    iteration.length > 0 && `Item ${formatPath(iteration)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export const filesOf = ({ item, drafts }: Ask) => filesIn([item, drafts]);

/** A line that tells an item from the others, since a loop often asks the same of each. */
export function itemPreview({ item }: Ask): string {
  const files = filesIn(item);
  const fields = isObject(item) && !isFileValue(item) ? Object.values(item) : [item ?? undefined];
  // A document's item repeats its file's name and page.
  const repeated = new Set<unknown>(files.flatMap(({ name, page }) => [name, page]));
  const values = [
    ...files.map(titleOf),
    ...fields.filter((field) => !repeated.has(field) && !filesIn(field).length),
  ];
  return values
    .map((value) => valueText(value))
    .filter(Boolean)
    .join(" · ")
    .slice(0, PREVIEW_LENGTH);
}

/** Where a question comes from, as a link for those who may see runs. */
export function Origin({ ask }: { ask: Ask }) {
  if (!ask.can_open_run) return describeOrigin(ask);
  return (
    <Anchor component={Link} to={stepPath(ask)} inherit underline="always">
      {describeOrigin(ask)}
    </Anchor>
  );
}
