import type { ReactNode } from "react";
import { shownStatus } from "../../execution/waits";
import { formatCompact, formatCount } from "../../ui/format";
import { STATUSES, type Status } from "../../ui/StatusBadge";
import { STEP_STATES } from "./overlay";
import { useOverlay } from "./store";
import classes from "./watching.module.css";

function StateIcon({ status }: { status: Status }) {
  const { Icon } = STATUSES[status];
  return <Icon size={12} strokeWidth={2.5} className={classes.icon} aria-hidden />;
}

function tint(status: Status) {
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

/** How a step has fared in the watched run, on the top edge of its card. */
export function StepStatus({ id }: { id: string }) {
  const found = useOverlay(({ stepCounts }) => stepCounts.get(id));
  if (!found) return null;
  const { fell_back = 0, partly_done: partial = 0 } = found;
  const counts = { ...found, succeeded: found.succeeded - fell_back - partial };
  const met = STEP_STATES.filter((state) => counts[state] > 0);
  // Beside the others, the number of items that went another way is only noise.
  const shown = met.length > 1 || fell_back || partial ? met.filter((state) => state !== "skipped") : met;
  return (
    <span className={classes.status}>
      {shown.map((state) => {
        const status = shownStatus(state, counts.atProvider);
        const { label } = STATUSES[status];
        return counts.once ? (
          <Tag key={state} status={status} label={label}>
            {label}
          </Tag>
        ) : (
          <Tag key={state} status={status} label={`${formatCount(counts[state])} ${label.toLowerCase()}`}>
            {state === "skipped" ? label : formatCompact(counts[state])}
          </Tag>
        );
      })}
      {partial > 0 && (
        <Tag status="partial" label={counts.once ? "Partly done" : `${formatCount(partial)} partly done`}>
          {counts.once ? "Partly done" : formatCompact(partial)}
        </Tag>
      )}
      {fell_back > 0 && (
        <Tag
          status="partial"
          label={counts.once ? "Used its fallback" : `${formatCount(fell_back)} used its fallback`}
        >
          {counts.once ? "Fallback" : `${formatCompact(fell_back)} fallback`}
        </Tag>
      )}
    </span>
  );
}

/** What the step gave for the chosen item, or else its children. */
export function StepValue({ id, children }: { id: string; children: ReactNode }) {
  const summary = useOverlay(({ path }) => path?.results.get(id));
  const atProvider = useOverlay(({ stepCounts }) => stepCounts.get(id)?.atProvider ?? false);
  if (!summary || (summary.status === "succeeded" && !summary.value)) return children;
  const status =
    summary.fell_back || summary.is_partial ? "partial" : shownStatus(summary.status, atProvider);
  const { label } = STATUSES[status];
  const text = summary.fell_back ? `Used its fallback: ${summary.value}` : summary.value || label;
  return (
    <span className={classes.value} data-status={status} style={tint(status)} title={text}>
      <span role="img" aria-label={label}>
        <StateIcon status={status} />
      </span>
      <span>{text}</span>
    </span>
  );
}
