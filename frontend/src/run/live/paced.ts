/**
 * Makes a trigger that runs `work` one at a time, and always once more after the last trigger.
 * It rests at least as long as the work took, so that a slow server is asked less often.
 */
export function paced(work: () => Promise<void>, restMs: number): () => void {
  let busy = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    while (wanted) {
      wanted = false;
      const began = Date.now();
      await work();
      await new Promise((resolve) => setTimeout(resolve, Math.max(restMs, Date.now() - began)));
    }
    busy = false;
  };
}
