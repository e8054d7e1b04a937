// What dragging does, as lists to pick from, for the keyboard.
import { CornerLeftUp } from "lucide-react";
import { BODY, drawnExits, edgeFrom, edgeKey } from "../document/edges";
import { outermost, shareLevel } from "../document/groups";
import { enclosingLoops, type FlowNode, findNode, idsOf, isLoop, titleOf } from "../document/model";
import { moveRefusal } from "../document/moving";
import { removeNode } from "../document/nodes";
import { placementAfter, placementAtEnd } from "../document/placement";
import { wireRefusal } from "../document/wires";
import type { Choice } from "./chooser";
import type { Diagram } from "./editor";
import { currentFlow, drawWire, move, refuses } from "./gestures";

export function chooseWire(diagram: Diagram, node: FlowNode): void {
  const flow = currentFlow(diagram);
  const exits = [
    ...drawnExits(flow, diagram.kinds, node),
    ...(isLoop(node) ? [{ from: node.id, port: BODY }] : []),
  ];
  const choices = exits.flatMap((exit) =>
    flow.nodes.flatMap((target) => {
      const edge = edgeFrom(exit, target.id);
      if (wireRefusal(flow, edge)) return [];
      const name = target.id === node.parent ? "The next item" : titleOf(target);
      const label = exit.port === undefined ? name : `${exit.port} → ${name}`;
      return {
        key: edgeKey(edge),
        label,
        icon: target.kind,
        words: target.id,
        pick: () => drawWire(diagram, edge),
      };
    }),
  );
  if (refuses(choices.length ? undefined : `There is no further step that ${titleOf(node)} could lead to.`))
    return;
  diagram.store.choose({ title: `Wire ${titleOf(node)} to`, prompt: "Step to wire to", choices });
}

/** Out of their loop, into any other, or after any step. */
export function chooseMove(diagram: Diagram, ids: string[]): void {
  const { store, kinds } = diagram;
  const flow = currentFlow(diagram);
  const roots = outermost(flow, ids);
  if (
    refuses(shareLevel(roots) ? undefined : "Select steps that are all in the same loop, or all outside any.")
  )
    return;
  const rest = removeNode(flow, kinds, ...idsOf(roots));
  const own = findNode(rest, roots[0]?.parent);
  const ways = [
    ...(own ? [own, ...enclosingLoops(rest, own)] : []).map((loop) => ({
      label: `Out of ${titleOf(loop)}`,
      icon: CornerLeftUp,
      node: loop,
      placement: () => placementAfter(rest, kinds, loop),
      parent: loop.parent,
    })),
    ...rest.nodes
      .filter((loop) => isLoop(loop) && loop !== own)
      .map((loop) => ({
        label: `Into ${titleOf(loop)}`,
        icon: loop.kind,
        node: loop,
        placement: () => placementAtEnd(rest, kinds, loop.id),
        parent: loop.id,
      })),
    ...rest.nodes
      .filter((node) => node.kind !== "output")
      .map((node) => ({
        label: `After ${titleOf(node)}`,
        icon: node.kind,
        node,
        placement: () => placementAfter(rest, kinds, node),
        parent: node.parent,
      })),
  ];
  const choices = ways
    .filter(({ parent }) => !moveRefusal(flow, kinds, ids, parent))
    .map(
      ({ label, icon, node, placement }, index): Choice => ({
        key: String(index),
        label,
        icon,
        words: node.id,
        pick: () => move(diagram, idsOf(roots), undefined, placement()),
      }),
    );
  store.choose({ title: "Move", prompt: "Place to move to", choices });
}
