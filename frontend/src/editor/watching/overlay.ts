import type { StepSummary, Trail } from "../../api/reports";
import type { LoopCounts, Run, RunStatus } from "../../api/types";
import { isAtProvider, type Waits } from "../../execution/waits";
import { isEntry } from "../document/edges";
import { type FlowDocument, type FlowEdge, findNode } from "../document/model";

export const STEP_STATES = ["succeeded", "failed", "waiting", "running", "skipped"] as const;

/** `once` is set for a step outside every loop, which has a state and needs no count. */
export type StepCounts = Run["nodes"][string] & { once: boolean; atProvider: boolean };
export type Progress = LoopCounts & { isTrial: boolean; runStatus: RunStatus; atProvider: boolean };
type Result = Pick<StepSummary, "status" | "value" | "port" | "fell_back" | "is_partial">;

/** A run as the canvas shows it. Every entry is flat, so that a card can tell cheaply that its own is unchanged. */
export interface Overlay {
  stepCounts: ReadonlyMap<string, StepCounts>;
  loops: ReadonlyMap<string, Progress>;
  /** Only while an item is chosen. `entered` has the loops in which it has begun. */
  path?: { results: ReadonlyMap<string, Result>; entered: ReadonlySet<string> };
}

export const NO_OVERLAY: Overlay = { stepCounts: new Map(), loops: new Map() };

/** A card has room for about this much of a text that is still coming, and its end is the news. */
const TAIL = 24;

type Shown = Pick<Run, "status" | "trial" | "focus" | "loops"> & Waits;
type InFlight = StepSummary & { text?: string };

function resultOf({ status, value, port, text, fell_back, is_partial }: InFlight): Result {
  const characters = status === "running" && text ? [...text.slice(-2 * TAIL).replace(/\s+/g, " ")] : [];
  const tail = characters.length > TAIL ? `…${characters.slice(-TAIL).join("")}` : characters.join("");
  return { status, port, fell_back, is_partial, value: tail || value };
}

export function overlayOf(run: Shown, trail?: Trail, inFlight: InFlight[] = []): Overlay {
  const top = new Set(run.outline.filter(({ parent }) => parent === null).map(({ id }) => id));
  // A trial of one step records the steps that it leaves out as skipped, which says nothing about the flow.
  const counted = Object.entries(run.nodes).filter(([, { skipped }]) => !(run.focus && skipped));
  const stepCounts = new Map(
    counted.map(([id, counts]) => [
      id,
      { ...counts, once: top.has(id), atProvider: counts.waiting > 0 && isAtProvider(run, id) },
    ]),
  );
  const about = { isTrial: run.trial !== null, runStatus: run.status };
  const loops = new Map(
    Object.entries(run.loops).map(([id, counts]) => [
      id,
      { ...counts, ...about, atProvider: isAtProvider(run, id) },
    ]),
  );
  if (!trail) return { stepCounts, loops };

  const steps = [...trail.steps, ...inFlight].filter(({ node }) => stepCounts.has(node));
  const begun = trail.items.filter(({ status }) => status !== "queued" && status !== "not_run");
  const results = new Map(steps.map((step) => [step.node, resultOf(step)]));
  return { stepCounts, loops, path: { results, entered: new Set(begun.map(({ loop }) => loop)) } };
}

export function wireState({ path }: Overlay, flow: FlowDocument, edge: FlowEdge) {
  if (!path) return undefined;
  const from = path.results.get(edge.from);
  const left = from?.status === "succeeded" && from.port === (edge.port ?? null);
  // A batch's rows have no record of their start.
  const started = findNode(flow, edge.from)?.kind === "start" && path.results.has(edge.to);
  return (isEntry(flow, edge) ? path.entered.has(edge.from) : left || started) ? "taken" : "untaken";
}
