import type { Iteration, LoopCounts } from "../../api/types";

export const LETTERS = {
  succeeded: "s",
  failed: "f",
  running: "r",
  waiting: "w",
  queued: "q",
  not_run: "q",
} as const satisfies Record<Iteration["status"], string>;

export function countCells(cells: string): LoopCounts {
  const count = (letter: string) => cells.split(letter).length - 1;
  return {
    total: cells.length,
    source_total: cells.length,
    succeeded: count(LETTERS.succeeded),
    failed: count(LETTERS.failed),
    running: count(LETTERS.running),
    waiting: count(LETTERS.waiting),
    queued: count(LETTERS.queued),
  };
}
