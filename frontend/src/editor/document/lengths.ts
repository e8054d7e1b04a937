import { upstream } from "./edges";
import { soleExpression } from "./expressions";
import { inputsOf } from "./inputs";
import { type FlowDocument, type FlowNode, findNode, isLoop } from "./model";

type AttachedList = { input: string; rows: number };

function numberIn(node: FlowNode, setting: string): number | undefined {
  const value = node.config?.[setting];
  return typeof value === "number" ? value : undefined;
}

/** How many items a loop's source holds, where that is known before a run. */
export function sourceLength(
  flow: FlowDocument,
  attached: AttachedList[],
  loop: FlowNode,
): number | undefined {
  if (loop.config?.mode === "count") return numberIn(loop, "count");
  if (Array.isArray(loop.config?.items)) return loop.config.items.length;
  const name = soleExpression(loop.config?.items);
  const earlier = findNode(flow, name);
  if (earlier && isLoop(earlier) && !earlier.config?.until) {
    // Only a loop that is strictly earlier, so that loops which read each other end this search.
    const isEarlier = upstream(flow, loop.id).has(earlier.id) && !upstream(flow, earlier.id).has(loop.id);
    return isEarlier ? iterationCount(flow, attached, earlier) : undefined;
  }
  const input = name === undefined ? undefined : inputsOf(flow)[name];
  if (!input) return undefined;
  const rows = attached.find((file) => file.input === name)?.rows;
  return rows ?? (Array.isArray(input.default) ? input.default.length : undefined);
}

export function iterationCount(
  flow: FlowDocument,
  attached: AttachedList[],
  loop: FlowNode,
): number | undefined {
  const length = sourceLength(flow, attached, loop);
  if (length === undefined) return undefined;
  const items = Math.min(length, numberIn(loop, "limit") ?? length);
  return Math.ceil(items / Math.max(1, numberIn(loop, "batch_size") ?? 1));
}
