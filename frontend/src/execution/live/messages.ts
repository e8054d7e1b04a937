import type { StepSummary } from "../../api/reports";
import type { Iteration, Run } from "../../api/types";

export type Change = Pick<Iteration, "loop" | "iteration" | "status">;

/** A step of an item that is still running. `text` is a model's answer so far, or an output that is text. */
export type StepInFlight = StepSummary & { text: string };

export type RunState = Pick<
  Run,
  | "seq"
  | "status"
  | "waiting_for"
  | "provider"
  | "all_failed"
  | "error"
  | "reason"
  | "usage"
  | "cost"
  | "tokens_estimated"
  | "loops"
  | "reused_rows"
  | "unchanged_rows"
  | "new_rows"
  | "made"
  | "saved"
  | "nodes"
>;

export interface RunMessage extends RunState {
  iterations: Change[];
  /** `iterations` does not list every change. */
  overflow: boolean;
  in_flight: StepInFlight[];
}

/** A fetched run and a message can pass each other on their way, so the later of the two wins. */
export function applyToRun(run: Run, state: RunState): Run {
  if (state.seq <= run.seq) return run;
  const { seq, status, all_failed, error, reason, loops, reused_rows, nodes } = state;
  const { usage, cost, tokens_estimated, made, saved, unchanged_rows, new_rows } = state;
  const { waiting_for, provider } = state;
  const progress = {
    seq,
    status,
    all_failed,
    error,
    reason,
    loops,
    reused_rows,
    nodes,
    waiting_for,
    provider,
  };
  return { ...run, ...progress, usage, cost, tokens_estimated, made, saved, unchanged_rows, new_rows };
}

/** Whether `path` is that item, an item around it, or the top level. */
export function leadsTo(path: readonly number[], item: readonly number[]): boolean {
  return path.every((index, depth) => index === item[depth]);
}
