import type { ReactNode } from "react";
import { STATUSES } from "../../ui/StatusBadge";
import { useOverlay } from "./store";
import { StateIcon, tint } from "./Tag";
import classes from "./watching.module.css";

/** What the step gave for the chosen item, or else its children. */
export function StepValue({ id, children }: { id: string; children: ReactNode }) {
  const visit = useOverlay(({ path }) => path?.results.get(id));
  if (!visit || (visit.status === "succeeded" && !visit.value)) return children;
  const { label } = STATUSES[visit.status];
  const text = visit.value || label;
  return (
    <span className={classes.value} data-status={visit.status} style={tint(visit.status)} title={text}>
      <span role="img" aria-label={label}>
        <StateIcon status={visit.status} />
      </span>
      <span>{text}</span>
    </span>
  );
}
