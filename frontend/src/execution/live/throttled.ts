/** Work that takes long rests this many times as long, so that a search of every row leaves the server mostly free. */
const SLOW_REST = 3;
const SLOW_MS = 400;
/** The work may only have seemed slow, because the computer slept or its clock was set meanwhile. */
const LONGEST_REST_MS = 10_000;

/**
 * Runs `work` one at a time, and always once more after the last request.
 * It begins at most once in `periodMs`, and less often when the work is slow.
 */
export function throttled(work: () => Promise<void>, periodMs: number) {
  let busy = false;
  let owed = false;
  return async function request(): Promise<void> {
    owed = true;
    if (busy) return;
    busy = true;
    while (owed) {
      owed = false;
      const began = Date.now();
      await work();
      const took = Date.now() - began;
      const rest = took > SLOW_MS ? took * SLOW_REST : Math.max(periodMs - took, took / 2);
      await new Promise((resolve) => setTimeout(resolve, Math.min(rest, LONGEST_REST_MS)));
    }
    busy = false;
  };
}
