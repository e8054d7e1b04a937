import { shownStatus } from "../../execution/waits";
import { formatCount } from "../../ui/format";
import { STATUSES, type Status } from "../../ui/StatusBadge";
import { LOOP_HEADER } from "../document/geometry";
import type { Progress, StepCounts } from "./overlay";
import { Tag } from "./StepStatus";
import { useOverlay } from "./store";
import classes from "./watching.module.css";

const BAR = ["succeeded", "failed", "waiting", "running"] as const;

/** That of the loop's own step, which in an inner loop is one for each outer item. */
function stateOf(counts: StepCounts | undefined, { runStatus, succeeded, failed }: Progress): Status {
  if (counts?.running) return "running";
  if (counts?.waiting) return "waiting";
  if (counts?.failed && !counts.succeeded) return "failed";
  if (counts?.succeeded && succeeded && (counts.partly_done || failed)) return "partial";
  if (counts?.succeeded) return succeeded ? "succeeded" : "not_run";
  return runStatus === "failed" ? "cancelled" : runStatus;
}

function wording({ succeeded, failed, total, isTrial }: Progress): string {
  const [done, all] = [formatCount(succeeded), formatCount(total)];
  if (!total) return "no items";
  if (isTrial && succeeded + failed === total) return `tried ${all}`;
  return succeeded === total ? `${done} done` : `${done} of ${all} done`;
}

/** For a loop's header: how far it has come in the watched run. */
export function LoopProgress({ id }: { id: string }) {
  const progress = useOverlay(({ loops }) => loops.get(id));
  const counts = useOverlay(({ stepCounts }) => stepCounts.get(id));
  if (!progress) {
    if (!counts?.failed) return null;
    return (
      <Tag status="failed" label="Failed before its first item">
        Failed
      </Tag>
    );
  }
  const { succeeded, failed, waiting, total } = progress;
  const state = stateOf(counts, progress);
  const wait = shownStatus("waiting", progress.atProvider);
  const waits = `${formatCount(waiting)} ${STATUSES[wait].label.toLowerCase()}`;
  const text = `${wording(progress)}${state === "partial" && !failed ? ", some only partly" : ""}`;
  return (
    <span className={classes.progress}>
      {failed > 0 && (
        <Tag status="failed" label={`${formatCount(failed)} failed`}>
          {formatCount(failed)} failed
        </Tag>
      )}
      {waiting > 0 && (
        <Tag status={wait} label={waits}>
          {waits}
        </Tag>
      )}
      <Tag status={state === "waiting" ? "queued" : state} label={text}>
        {text}
      </Tag>
      {succeeded + failed < total && state !== "succeeded" && state !== "partial" && (
        <span className={classes.bar} style={{ top: LOOP_HEADER }} aria-hidden>
          {BAR.map((part) => (
            <span
              key={part}
              data-status={part === "waiting" ? wait : part}
              style={{ width: `${(100 * progress[part]) / total}%` }}
            />
          ))}
        </span>
      )}
    </span>
  );
}
