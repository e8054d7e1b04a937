import { type NodeChangeset, type OnNodeDrag, useReactFlow } from "@xyflow/react";
import { useState } from "react";
import { CARD, minus } from "../document/geometry";
import { findNode, idsOf, type Point } from "../document/model";
import { landingOfMove, moveRefusal, resize } from "../document/moving";
import { notesAmong } from "../document/notes";
import { describeLanding } from "../document/placement";
import { useBoard } from "../state/editor";
import { currentFlow, move } from "../state/gestures";
import type { Hint } from "./DragHint";
import type { NodeView } from "./nodeViews";
import type { Held } from "./useViews";

export function screenPoint(event: MouseEvent | TouchEvent): Point {
  const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
  return { x: pointer?.clientX ?? 0, y: pointer?.clientY ?? 0 };
}

/** Turns React Flow's reports of dragging and resizing into edits, one per gesture. */
export function useDragging() {
  const board = useBoard();
  const { store, kinds } = board;
  const { screenToFlowPosition } = useReactFlow();
  const [held, setHeld] = useState<Held>();
  const [hint, setHint] = useState<Hint>();

  function aim(event: MouseEvent | TouchEvent, views: NodeView[]) {
    const [flow, ids, pointer] = [currentFlow(board), idsOf(views), screenToFlowPosition(screenPoint(event))];
    const [first] = views;
    const rested = (findNode(flow, first?.id) ?? notesAmong(flow, ids).find(({ id }) => id === first?.id))
      ?.position;
    const by = first && rested && minus(first.position, rested);
    return { flow, ids, pointer, by, landing: landingOfMove(flow, kinds, ids, pointer) };
  }

  const onNodeDrag: OnNodeDrag<NodeView> = (event, _, views) => {
    const { flow, ids, pointer, by, landing } = aim(event, views);
    const refusal = moveRefusal(flow, kinds, ids, landing?.parent);
    const at = { x: pointer.x, y: pointer.y + CARD.height * 0.75 };
    setHeld({ ids, by, isLeaving: !!landing && !refusal });
    setHint(landing && { at, text: refusal ?? describeLanding(flow, landing), isRefusal: !!refusal });
    store.showLanding((!refusal && landing) || {});
  };

  const onNodeDragStop: OnNodeDrag<NodeView> = (event, _, views) => {
    const { ids, by, landing } = aim(event, views);
    setHeld(undefined);
    setHint(undefined);
    store.showLanding(undefined);
    if (by) move(board, ids, by, landing);
  };

  function onResize(changes: NodeChangeset<NodeView>) {
    for (const { id, dimensions: size, resizing } of changes.getByType("dimensions")) {
      if (resizing) setHeld({ ids: [id], size });
      if (resizing === false && size) {
        setHeld(undefined);
        store.edit((flow) => resize(flow, kinds, id, size));
      }
    }
  }

  return { held, hint, onNodeDrag, onNodeDragStop, onResize };
}
