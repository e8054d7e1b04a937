// The server finds the problems. These are the edits for those whose fix is plain.
import type { Problem } from "../../api/types";
import {
  downstream,
  edgeFrom,
  entriesOf,
  exitsOf,
  incoming,
  isBackEdge,
  isEntry,
  isForward,
  leavesBy,
  outgoing,
  withoutEdges,
} from "./edges";
import { isName, soleExpression, template } from "./expressions";
import { distance, entryPoint, exitPoint } from "./geometry";
import { startOf } from "./inputs";
import {
  enclosingLoops,
  type FlowDocument,
  type FlowNode,
  findNode,
  idsOf,
  type Kinds,
  nodesIn,
  titleOf,
} from "./model";
import { moveNodes } from "./moving";
import { correctName, takenNames } from "./names";
import { without } from "./nodes";
import { normalize } from "./normalize";
import { describePlacement, least, placementAtEnd } from "./placement";
import { setSettings } from "./settings";
import { likeliestList, likelySource } from "./suggestions";
import { connect, wireRefusal } from "./wires";

export type Fix = { label: string; fixed: () => FlowDocument };

function strandedIn(flow: FlowDocument, parent: string | undefined): FlowNode[] {
  const start = startOf(flow);
  const firsts =
    parent === undefined ? idsOf(start ? [start] : []) : entriesOf(flow, parent).map(({ to }) => to);
  const reached = new Set(firsts.flatMap((id) => [...downstream(flow, id)]));
  return nodesIn(flow, parent).filter(({ id }) => !reached.has(id));
}

/** For the first of some steps that nothing leads to: they go on the nearest exit without a wire, or else last. */
function wiringIn(flow: FlowDocument, kinds: Kinds, head: FlowNode): Fix | undefined {
  if (incoming(flow, head.id).some((edge) => isForward(flow, edge) || isEntry(flow, edge))) return undefined;
  const stranded = idsOf(strandedIn(flow, head.parent));
  const running = without(flow, stranded);
  const dangling = nodesIn(running, head.parent)
    .flatMap((node) => exitsOf(kinds, node))
    .filter((exit) => !outgoing(running, exit.from).some((edge) => leavesBy(edge, exit)));
  const after = least(dangling, (exit) => distance(exitPoint(flow, kinds, exit), entryPoint(head)));
  const placement = after ? { parent: head.parent, after } : placementAtEnd(running, kinds, head.parent);
  const edge = placement.after && edgeFrom(placement.after, head.id);
  if (!edge || wireRefusal(flow, edge)) return undefined;
  const place = describePlacement(flow, {
    ...placement,
    parent: placement.after?.from === head.parent ? head.parent : undefined,
  });
  const chain = [...downstream(flow, head.id)];
  const isApart = chain.every((id) => stranded.includes(id));
  return {
    label: `Wire ${titleOf(head)} ${place.charAt(0).toLowerCase()}${place.slice(1)}`,
    fixed: () => (isApart ? moveNodes(flow, kinds, chain, undefined, placement) : connect(flow, kinds, edge)),
  };
}

function wiringBack(flow: FlowDocument, kinds: Kinds, node: FlowNode): Fix | undefined {
  // A wire missing between two steps shows as one step with no way back, and one with no way in.
  const next = strandedIn(flow, node.parent).find(({ id }) => !incoming(flow, id).length);
  if (next) return wiringIn(flow, kinds, next);
  return { label: "Wire it back to the loop", fixed: () => normalize(flow, kinds) };
}

function uncrossing(flow: FlowDocument, kinds: Kinds, node: FlowNode): Fix {
  const crossing = outgoing(flow, node.id).filter(
    (edge) => !isForward(flow, edge) && !isBackEdge(flow, edge),
  );
  return { label: "Delete that wire", fixed: () => normalize(withoutEdges(flow, crossing), kinds) };
}

function isParallel({ config }: FlowNode): boolean {
  return typeof config?.concurrency === "number" && config.concurrency > 1;
}

export function fixFor(flow: FlowDocument, kinds: Kinds, problem: Problem): Fix | undefined {
  const node = findNode(flow, problem.node ?? undefined);
  if (!node) return undefined;
  const setting = (label: string, { id }: FlowNode, changes: Parameters<typeof setSettings>[3]) => ({
    label,
    fixed: () => setSettings(flow, kinds, id, changes),
  });

  if (problem.correction) {
    const { name, meant } = problem.correction;
    return { label: `Use “${meant}”`, fixed: () => correctName(flow, kinds, node.id, name, meant) };
  }
  switch (problem.code) {
    case "unreachable":
    case "body_not_connected":
      return wiringIn(flow, kinds, node);
    case "no_back_edge":
      return wiringBack(flow, kinds, node);
    case "crosses_loop":
      return uncrossing(flow, kinds, node);
    case "missing_source": {
      const list = likeliestList(flow, node);
      return list === undefined
        ? setting("Repeat a number of times instead", node, {
            mode: "count",
            ...likelySource(flow, node, "count"),
          })
        : setting(`Go through “${list}”`, node, { items: template(list) });
    }
    case "unknown_reference": {
      // As when the list step before it has been deleted.
      const lost = soleExpression(node.config?.items) ?? "";
      const list = isName(lost) && !takenNames(flow).has(lost) && likeliestList(flow, node);
      return list ? setting(`Go through “${list}”`, node, { items: template(list) }) : undefined;
    }
    case "bad_config":
      return node.config?.until && isParallel(node) && problem.message.includes('"concurrency"')
        ? setting("Run one item at a time", node, { concurrency: 1 })
        : undefined;
    case "parallel_accumulation": {
      const [loop, another] = enclosingLoops(flow, node).filter(isParallel);
      return loop && !another
        ? setting(`Run ${titleOf(loop)} one item at a time`, loop, { concurrency: 1 })
        : undefined;
    }
    case "body_reference": {
      const read = node.kind === "output" ? findNode(flow, soleExpression(node.config?.value)) : undefined;
      const loop = read && enclosingLoops(flow, read).at(-1);
      return loop && setting(`Give the results of ${titleOf(loop)}`, node, { value: template(loop.id) });
    }
    default:
      return undefined;
  }
}
