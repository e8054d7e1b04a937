import type { ReactNode } from "react";
import { STATUSES, type Status } from "../../ui/StatusBadge";
import classes from "./watching.module.css";

export function StateIcon({ status }: { status: Status }) {
  const { Icon } = STATUSES[status];
  return <Icon size={12} strokeWidth={2.5} className={classes.icon} aria-hidden />;
}

export function tint(status: Status) {
  const { color } = STATUSES[status];
  return {
    "--tint": `var(--mantine-color-${color}-light)`,
    "--ink": `var(--mantine-color-${color}-light-color)`,
  } as Record<string, string>;
}

/** A small badge. `label` says in words what its icon and its figure mean. */
export function Tag({ status, label, children }: { status: Status; label: string; children?: ReactNode }) {
  return (
    <span role="img" aria-label={label} title={label} className={classes.tag} style={tint(status)}>
      <StateIcon status={status} />
      {children}
    </span>
  );
}
