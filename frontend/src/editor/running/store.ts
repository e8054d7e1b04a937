import { createStore, type StoreApi, useStore } from "zustand";
import type { JsonObject } from "../../api/json";
import type { FlowSample, Trials, TrialWarning } from "../../api/trials";
import type { DryRun } from "../../api/types";
import { type Diagram, useDiagram } from "../state/editor";

/** A trial of the sample, a trial of one step or of its variants, or a full run. */
export type Launch =
  | { action: "try" }
  | { action: "step"; node: string; item: number[]; mailToMe?: boolean }
  | { action: "variants"; node: string }
  | { action: "run"; afresh?: boolean; withCap?: boolean };

export type PendingLaunch = {
  launch: Launch;
  error?: Error;
  warning?: TrialWarning;
  preview?: DryRun;
  /** The revision and the inputs that the warning or the preview is of. Going ahead holds for these alone. */
  about?: string;
};

export type Running = {
  /** How the draft stands to its runs, as the server last said. */
  trials?: Trials;
  sample?: FlowSample;
  /** It is not known yet whether the flow has had a full run. */
  isBehind: boolean;
  /** Changes whenever a run may have a new result. */
  resultsKey: string;
  /** What was typed for the inputs that have neither a file nor a default. */
  inputs: JsonObject;
  starting?: Launch;
  /** A launch that needs something from the user first. */
  pending?: PendingLaunch;
  isTrialFolded: boolean;
  /** What the trial table should open on. Each request is a new object. */
  tableRequest?: { view: "trial" | "variants" };
};

const stores = new WeakMap<Diagram["store"], StoreApi<Running>>();

/** What an open editor knows of trying and running. It is no part of the document, nor of its history. */
export function runningOf({ store }: Pick<Diagram, "store">): StoreApi<Running> {
  const running =
    stores.get(store) ??
    createStore<Running>(() => ({ isBehind: true, resultsKey: "", inputs: {}, isTrialFolded: false }));
  stores.set(store, running);
  return running;
}

export function useRunning<T>(select: (running: Running) => T): T {
  return useStore(runningOf(useDiagram()), select);
}
