import { openSize, pointOn } from "../../document/geometry";
import { startOf } from "../../document/inputs";
import {
  type FlowDocument,
  findNode,
  isCollapsed,
  isLoop,
  type Kinds,
  type Point,
} from "../../document/model";
import { moveNodes, resize } from "../../document/moving";
import { type Direction, stepTowards } from "../../document/navigation";
import { notesAmong } from "../../document/notes";
import { currentFlow } from "../../state/gestures";
import { selectionOf } from "../../state/store";
import { focusNode } from "../elements";
import type { CommandTarget } from "./command";

const DIRECTIONS: Record<string, Direction> = {
  left: { axis: "x", sign: -1 },
  right: { axis: "x", sign: 1 },
  up: { axis: "y", sign: -1 },
  down: { axis: "y", sign: 1 },
};
const NUDGE = 10;

/** Only an open loop and a note have a size to change. */
function stretch(flow: FlowDocument, kinds: Kinds, id: string, by: Point): FlowDocument {
  const [node, [note]] = [findNode(flow, id), notesAmong(flow, [id])];
  const size = node && isLoop(node) && !isCollapsed(node) ? openSize(node) : note?.size;
  return size ? resize(flow, kinds, id, { width: size.width + by.x, height: size.height + by.y }) : flow;
}

/** An arrow goes to the next step, and with Shift selects that too. Ctrl makes it nudge, and both make it resize. */
export function arrowAction(chord: string, { diagram, ids }: CommandTarget): (() => void) | undefined {
  const [, held, arrow = ""] = /^(?:(mod|shift|mod\+shift)\+)?arrow(\w+)$/.exec(chord) ?? [];
  const direction = DIRECTIONS[arrow];
  if (!direction) return undefined;
  const { store, kinds, canEdit } = diagram;
  if (held?.startsWith("mod")) {
    const [id] = ids;
    if (!canEdit || id === undefined) return undefined;
    const by = pointOn(direction.axis, direction.sign * NUDGE, 0);
    if (held !== "mod")
      return () => store.edit((flow) => stretch(flow, kinds, id, by), { typing: `${id}/size` });
    return () => store.edit((flow) => moveNodes(flow, kinds, ids, by), { typing: `${ids}/position` });
  }
  return () => {
    const flow = currentFlow(diagram);
    const from = findNode(flow, ids.at(-1));
    const next = from ? stepTowards(flow, from, direction) : startOf(flow);
    if (!next) return;
    store.select(selectionOf(flow, [...(held ? ids.filter((id) => id !== next.id) : []), next.id]));
    store.reveal(next.id);
    focusNode(next.id);
  };
}
