/** The API has one word, "waiting", for what a person must answer and for what a provider's batch will. */
import type { Run } from "../api/types";
import type { Status } from "../ui/StatusBadge";

export type Waits = Pick<Run, "outline" | "nodes" | "open_asks" | "provider">;

/** Whether that step, where it waits, waits for no person. Of a loop, that holds for all its waiting steps. */
export function isAtProvider(run: Waits, id: string): boolean {
  const kind = run.outline.find((node) => node.id === id)?.kind;
  if (kind === "subflow") return Boolean(run.provider) && run.open_asks === 0;
  if (kind !== "loop") return kind === "llm";
  const waiting = run.outline.filter((node) => node.parent === id && run.nodes[node.id]?.waiting);
  return areAtProvider(
    run,
    waiting.map((node) => node.id),
  );
}

function areAtProvider(run: Waits, ids: string[]): boolean {
  return ids.length > 0 && ids.every((id) => isAtProvider(run, id));
}

/** Goes by the item's own steps, since its neighbours may be waiting for a person. */
export function isItemAtProvider(run: Waits, steps: { node: string; status: string }[]): boolean {
  return areAtProvider(
    run,
    steps.filter(({ status }) => status === "waiting").map(({ node }) => node),
  );
}

export function shownStatus(status: Status, atProvider: boolean): Status {
  return status === "waiting" && atProvider ? "at_provider" : status;
}
