import { pointOn } from "../../document/geometry";
import { startOf } from "../../document/inputs";
import { findNode } from "../../document/model";
import { moveNodes } from "../../document/moving";
import { type Direction, stepTowards } from "../../document/walking";
import { currentFlow } from "../../state/gestures";
import { selectionOf } from "../../state/selection";
import { focusNode } from "../elements";
import type { Subject } from "./commands";

const DIRECTIONS: Record<string, Direction> = {
  left: { axis: "x", sign: -1 },
  right: { axis: "x", sign: 1 },
  up: { axis: "y", sign: -1 },
  down: { axis: "y", sign: 1 },
};
const NUDGE = 10;

/** An arrow goes to the next step; with Shift it adds that to the selection, and with Ctrl it moves the selection. */
export function arrowAction(chord: string, { board, ids }: Subject): (() => void) | undefined {
  const [, held, arrow = ""] = /^(?:(mod|shift)\+)?arrow(\w+)$/.exec(chord) ?? [];
  const direction = DIRECTIONS[arrow];
  if (!direction) return undefined;
  const { store, kinds, canEdit } = board;
  if (held === "mod") {
    if (!canEdit || !ids.length) return undefined;
    const by = pointOn(direction.axis, direction.sign * NUDGE, 0);
    return () => store.edit((flow) => moveNodes(flow, kinds, ids, by), { typing: `${ids}/position` });
  }
  return () => {
    const flow = currentFlow(board);
    const from = findNode(flow, ids.at(-1));
    const next = from ? stepTowards(flow, from, direction) : startOf(flow);
    if (!next) return;
    store.select(selectionOf(flow, [...(held ? ids.filter((id) => id !== next.id) : []), next.id]));
    store.reveal(next.id);
    focusNode(next.id);
  };
}
