import type { OutlineNode, Run } from "../api/types";

/** The loops that have begun, each followed by those inside it. */
export function begunLoops(run: Pick<Run, "outline" | "loops">, parent: string | null = null): OutlineNode[] {
  return run.outline
    .filter((node) => node.parent === parent && Object.hasOwn(run.loops, node.id))
    .flatMap((loop) => [loop, ...begunLoops(run, loop.id)]);
}
