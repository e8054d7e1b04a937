import { formatCompact, formatCount } from "../../ui/format";
import { STATUSES } from "../../ui/StatusBadge";
import { STEP_STATES } from "./overlay";
import { useOverlay } from "./store";
import { Tag } from "./Tag";
import classes from "./watching.module.css";

/** How a step has fared in the watched run, on the top edge of its card. */
export function StepMark({ id }: { id: string }) {
  const mark = useOverlay(({ marks }) => marks.get(id));
  if (!mark) return null;
  const met = STEP_STATES.filter((state) => mark[state] > 0);
  // Beside the others, the number of items that went another way is only noise.
  const shown = met.length > 1 ? met.filter((state) => state !== "skipped") : met;
  return (
    <span className={classes.mark}>
      {shown.map((state) => {
        const { label } = STATUSES[state];
        return mark.once ? (
          <Tag key={state} status={state} label={label}>
            {label}
          </Tag>
        ) : (
          <Tag key={state} status={state} label={`${formatCount(mark[state])} ${label.toLowerCase()}`}>
            {state === "skipped" ? label : formatCompact(mark[state])}
          </Tag>
        );
      })}
    </span>
  );
}
