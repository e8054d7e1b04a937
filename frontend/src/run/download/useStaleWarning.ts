import type { Run } from "../../api/types";
import { useCorrections, usePassCorrections } from "../../corrections/following";
import { formatPlural } from "../../ui/format";

const ADVICE = "Work them out again before you download.";

/** What to know before downloading that loop's rows, or without a loop the run's output. */
export function useStaleWarning(run: Run, loop?: string): string | undefined {
  const whole = useCorrections(run.id);
  const own = usePassCorrections(run.id, loop === undefined ? undefined : { loop });
  if (loop === undefined)
    return whole?.stale || whole?.stale_steps.length
      ? `Some results are stale after corrections. ${ADVICE}`
      : undefined;
  let outermost = run.outline.find(({ id }) => id === loop);
  while (outermost?.parent) outermost = run.outline.find(({ id }) => id === outermost?.parent);
  if (outermost && whole?.stale_steps.includes(outermost.id))
    return `These rows were made before a correction, and are stale. ${ADVICE}`;
  return own?.stale
    ? `Stale cells in ${formatPlural(own.stale, "row")} were made before a correction. ${ADVICE}`
    : undefined;
}
