import { type NodeChangeset, type OnNodeDrag, useReactFlow } from "@xyflow/react";
import { useState } from "react";
import { CARD, minus } from "../document/geometry";
import { findNode, idsOf, type Point } from "../document/model";
import { moveRefusal, placementOfMove, resize } from "../document/moving";
import { notesAmong } from "../document/notes";
import { describePlacement } from "../document/placement";
import { useDiagram } from "../state/editor";
import { currentFlow, move } from "../state/gestures";
import type { Hint } from "./DragHint";
import type { NodeView } from "./nodeViews";
import type { Drag } from "./useViews";

export function screenPoint(event: MouseEvent | TouchEvent): Point {
  const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
  return { x: pointer?.clientX ?? 0, y: pointer?.clientY ?? 0 };
}

/** Turns React Flow's reports of dragging and resizing into edits, one per gesture. */
export function useDragging() {
  const diagram = useDiagram();
  const { store, kinds } = diagram;
  const { screenToFlowPosition } = useReactFlow();
  const [drag, setDrag] = useState<Drag>();
  const [hint, setHint] = useState<Hint>();

  function aim(event: MouseEvent | TouchEvent, views: NodeView[]) {
    const [flow, ids, pointer] = [
      currentFlow(diagram),
      idsOf(views),
      screenToFlowPosition(screenPoint(event)),
    ];
    const [first] = views;
    const rested = (findNode(flow, first?.id) ?? notesAmong(flow, ids).find(({ id }) => id === first?.id))
      ?.position;
    const by = first && rested && minus(first.position, rested);
    return { flow, ids, pointer, by, placement: placementOfMove(flow, kinds, ids, pointer) };
  }

  const onNodeDrag: OnNodeDrag<NodeView> = (event, _, views) => {
    const { flow, ids, pointer, by, placement } = aim(event, views);
    const refusal = moveRefusal(flow, kinds, ids, placement?.parent);
    const at = { x: pointer.x, y: pointer.y + CARD.height * 0.75 };
    setDrag({ ids, by, isLeaving: !!placement && !refusal });
    setHint(placement && { at, text: refusal ?? describePlacement(flow, placement), isRefusal: !!refusal });
    store.showPlacement((!refusal && placement) || {});
  };

  const onNodeDragStop: OnNodeDrag<NodeView> = (event, _, views) => {
    const { ids, by, placement } = aim(event, views);
    setDrag(undefined);
    setHint(undefined);
    store.showPlacement(undefined);
    if (by) move(diagram, ids, by, placement);
  };

  function onResize(changes: NodeChangeset<NodeView>) {
    for (const { id, dimensions: size, resizing } of changes.getByType("dimensions")) {
      if (resizing) setDrag({ ids: [id], size });
      if (resizing === false && size) {
        setDrag(undefined);
        store.edit((flow) => resize(flow, kinds, id, size));
      }
    }
  }

  return { drag, hint, onNodeDrag, onNodeDragStop, onResize };
}
