import { backEdgesOf, incoming, isEntry } from "./edges";
import { type FlowDocument, type FlowNode, getNode, isLoop } from "./model";
import { isUntil, LOOP_RESULTS, type Reader, variablesOf } from "./names";

/** The steps whose value of a variable a reader may get: the nearest writer on each way that leads to it. */
export function writersSeen(flow: FlowDocument, reader: Reader, name: string): FlowNode[] {
  const isLoopResult = LOOP_RESULTS.includes(name);
  const writers: FlowNode[] = [];
  // Places to go back from: where a step begins, where it ends, and where a loop's body begins or ends.
  const [starts, ends] = [new Set<string>(), new Set<string>()];
  const pending: (() => void)[] = [];
  const once = (seen: Set<string>, id: string, visit: (id: string) => void) => {
    if (!seen.has(id)) pending.push(() => visit(id));
    seen.add(id);
  };
  const fromBodyEnd = (loop: string) => {
    for (const edge of backEdgesOf(flow, loop)) once(ends, edge.from, fromEnd);
  };
  function fromStart(id: string) {
    for (const edge of incoming(flow, id)) {
      if (!isEntry(flow, edge)) once(ends, edge.from, fromEnd);
      else {
        once(starts, edge.from, fromStart);
        // An item sees what the one before it wrote, except the results of an inner loop.
        if (!isLoopResult) fromBodyEnd(edge.from);
      }
    }
  }
  function fromEnd(id: string) {
    const node = getNode(flow, id);
    if (isLoopResult ? isLoop(node) : variablesOf(node).includes(name)) writers.push(node);
    else {
      fromBodyEnd(id);
      once(starts, id, fromStart);
    }
  }
  if (isUntil(reader)) fromBodyEnd(reader.node.id);
  else once(starts, reader.node.id, fromStart);
  for (const visit of pending) visit();
  return writers;
}
