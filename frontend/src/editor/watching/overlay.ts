import type { LoopCounts, RunStatus } from "../../api/types";
import { BODY } from "../document/edges";
import type { FlowEdge } from "../document/model";

export const STEP_STATES = ["succeeded", "failed", "waiting", "running", "skipped"] as const;
export type StepState = (typeof STEP_STATES)[number];

/** `once` is set for a step outside every loop, which has a state and needs no count. */
export type Mark = Record<StepState, number> & { once: boolean };
export type Progress = LoopCounts & { isTrial: boolean; runStatus: RunStatus };
/** What a step has done for the chosen item. */
export type Visit = { status: StepState; value: string; port: string | null };

/** A run as the canvas shows it. Every entry is flat, so that a card can tell cheaply that its own is unchanged. */
export interface Overlay {
  marks: ReadonlyMap<string, Mark>;
  loops: ReadonlyMap<string, Progress>;
  /** Only while an item is chosen. `entered` has the loops in which it has begun. */
  path?: { visits: ReadonlyMap<string, Visit>; entered: ReadonlySet<string> };
}

export const NO_OVERLAY: Overlay = { marks: new Map(), loops: new Map() };

export function wireState({ path }: Overlay, edge: FlowEdge, isEntry: boolean) {
  if (!path) return undefined;
  const visit = path.visits.get(edge.from);
  const isTaken =
    isEntry && edge.port === BODY
      ? path.entered.has(edge.from)
      : visit?.status === "succeeded" && visit.port === (edge.port ?? null);
  return isTaken ? "taken" : "untaken";
}
