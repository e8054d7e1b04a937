// What dragging does, as lists to pick from, for the keyboard.
import { CornerLeftUp } from "lucide-react";
import { BODY, drawnExits, edgeFrom, edgeKey } from "../document/edges";
import { outermost, shareLevel } from "../document/groups";
import { enclosingLoops, type FlowNode, findNode, idsOf, isLoop, titleOf } from "../document/model";
import { moveRefusal } from "../document/moving";
import { removeNode } from "../document/nodes";
import { landingAfter, landingAtEnd } from "../document/placement";
import { wireRefusal } from "../document/wires";
import type { Choice } from "./chooser";
import type { Board } from "./editor";
import { currentFlow, drawWire, move, refuses } from "./gestures";

export function chooseWire(board: Board, node: FlowNode): void {
  const flow = currentFlow(board);
  const exits = [
    ...drawnExits(flow, board.kinds, node),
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
        pick: () => drawWire(board, edge),
      };
    }),
  );
  if (refuses(choices.length ? undefined : `There is no further step that ${titleOf(node)} could lead to.`))
    return;
  board.store.choose({ title: `Wire ${titleOf(node)} to`, prompt: "Step to wire to", choices });
}

/** Out of their loop, into any other, or after any step. */
export function chooseMove(board: Board, ids: string[]): void {
  const { store, kinds } = board;
  const flow = currentFlow(board);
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
      landing: () => landingAfter(rest, kinds, loop),
      parent: loop.parent,
    })),
    ...rest.nodes
      .filter((loop) => isLoop(loop) && loop !== own)
      .map((loop) => ({
        label: `Into ${titleOf(loop)}`,
        icon: loop.kind,
        node: loop,
        landing: () => landingAtEnd(rest, kinds, loop.id),
        parent: loop.id,
      })),
    ...rest.nodes
      .filter((node) => node.kind !== "output")
      .map((node) => ({
        label: `After ${titleOf(node)}`,
        icon: node.kind,
        node,
        landing: () => landingAfter(rest, kinds, node),
        parent: node.parent,
      })),
  ];
  const choices = ways
    .filter(({ parent }) => !moveRefusal(flow, kinds, ids, parent))
    .map(
      ({ label, icon, node, landing }, index): Choice => ({
        key: String(index),
        label,
        icon,
        words: node.id,
        pick: () => move(board, idsOf(roots), undefined, landing()),
      }),
    );
  store.choose({ title: "Move", prompt: "Place to move to", choices });
}
