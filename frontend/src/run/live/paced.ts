/**
 * Runs `work` one at a time, and always once more after the last request.
 * It rests at least as long as the work took, so that a slow server is asked less often.
 */
export function paced(work: () => Promise<void>, restMs: number) {
  let busy = false;
  let owed = false;
  return {
    /** Whether a request is waiting for its turn. */
    isOwed: () => owed,
    async request(): Promise<void> {
      owed = true;
      if (busy) return;
      busy = true;
      while (owed) {
        owed = false;
        const began = Date.now();
        await work();
        await new Promise((resolve) => setTimeout(resolve, Math.max(restMs, Date.now() - began)));
      }
      busy = false;
    },
  };
}
