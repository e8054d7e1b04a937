import type { OutlineNode, Run } from "../../api/types";
import type { View } from "../../execution/view";
import { begunLoops } from "../outline";

/** The view that opens an item in the drawer: in the loop of its depth that is nearest to the one on show. */
export function viewOfItem(
  run: Pick<Run, "outline" | "loops">,
  shown: OutlineNode | undefined,
  item: number[] | undefined,
): View {
  if (!item) return {};
  const lineOf = (loop: OutlineNode | undefined): OutlineNode[] =>
    loop ? [...lineOf(run.outline.find(({ id }) => id === loop.parent)), loop] : [];
  const lines = begunLoops(run)
    .map(lineOf)
    .filter((line) => line.length === item.length);
  const near = lineOf(shown);
  const nearest = lines.find((line) => line.every((loop, depth) => (near[depth] ?? loop) === loop));
  return { loop: (nearest ?? lines[0])?.at(-1)?.id, parent: item.slice(0, -1), item };
}
