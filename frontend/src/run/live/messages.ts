import type { Pass } from "../../api/runs";
import type { Iteration, Run } from "../../api/types";
import { LETTERS } from "../map/cells";
import type { RowPage } from "../queries";

export type Change = Pick<Iteration, "loop" | "iteration" | "status">;

export interface RunMessage extends Pick<Run, "status" | "error" | "reason" | "usage" | "cost" | "loops"> {
  iterations: Change[];
  /** `iterations` does not list every change. */
  overflow: boolean;
}

export function applyToRun(run: Run, { status, error, reason, usage, cost, loops }: RunMessage): Run {
  return { ...run, status, error, reason, usage, cost, loops };
}

/** The cells after these changes, or `null` when a change has no known place among them. */
export function applyToCells(cells: string, pass: Pass, changes: Change[]): string | null {
  const letters = new Map<number, string>();
  for (const { loop, iteration, status } of changes) {
    if (loop !== pass.loop) continue;
    const parent = iteration.slice(0, -1).join(",");
    if (parent && !pass.parent) return null;
    if (parent !== (pass.parent ?? "")) continue;
    const index = iteration.at(-1) ?? 0;
    if (index >= cells.length) return null;
    letters.set(index, LETTERS[status]);
  }
  const pieces: string[] = [];
  let from = 0;
  for (const [index, letter] of [...letters].sort(([a], [b]) => a - b)) {
    pieces.push(cells.slice(from, index), letter);
    from = index + 1;
  }
  return pieces.join("") + cells.slice(from);
}

/** Whether the page may now read differently. Under a filter, any change can shift its rows. */
export function touchesPage({ loop, status, cause, offset, limit }: RowPage, changes: Change[]): boolean {
  return changes.some((change) => {
    const [index = 0, ...inner] = change.iteration;
    return (
      change.loop === loop &&
      (status || cause || inner.length > 0 || (index >= offset && index < offset + limit))
    );
  });
}
