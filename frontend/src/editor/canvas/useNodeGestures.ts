import { type NodeChangeset, type OnNodeDrag, useReactFlow } from "@xyflow/react";
import { useState } from "react";
import { originOf } from "../document/geometry";
import { landingRefusal } from "../document/landing";
import { getNode } from "../document/model";
import { landingOfMove, resizeLoop } from "../document/nodes";
import { useBoard } from "../state/editor";
import { moveStep } from "../state/gestures";
import type { NodeView } from "./nodeViews";
import type { Held } from "./useViews";

function screenPoint(event: MouseEvent | TouchEvent) {
  const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
  return { x: pointer?.clientX ?? 0, y: pointer?.clientY ?? 0 };
}

/** Turns React Flow's reports of selecting, dragging and resizing into edits, one per gesture. */
export function useNodeGestures() {
  const editor = useBoard();
  const { store, kinds } = editor;
  const { screenToFlowPosition } = useReactFlow();
  const [held, setHeld] = useState<Held>();
  const currentFlow = () => store.state.getState().flow;
  const landingFor = (event: MouseEvent | TouchEvent, id: string) =>
    landingOfMove(currentFlow(), kinds, id, screenToFlowPosition(screenPoint(event)));

  const onNodeDrag: OnNodeDrag<NodeView> = (event, { id, position }) => {
    setHeld({ id, position });
    const landing = landingFor(event, id);
    const isRefused = landingRefusal(currentFlow(), kinds, getNode(currentFlow(), id), landing?.parent);
    store.showLanding(isRefused ? undefined : landing);
  };

  const onNodeDragStop: OnNodeDrag<NodeView> = (event, { id, position, parentId }) => {
    const origin = originOf(currentFlow(), parentId);
    setHeld(undefined);
    store.showLanding(undefined);
    moveStep(editor, id, { x: origin.x + position.x, y: origin.y + position.y }, landingFor(event, id));
  };

  function onNodesChange(changes: NodeChangeset<NodeView>) {
    for (const { id, selected } of changes.getByType("select")) {
      if (selected) store.select({ node: id });
      else if (store.state.getState().selection?.node === id) store.select(undefined);
    }
    for (const { id, dimensions: size, resizing } of changes.getByType("dimensions")) {
      if (resizing) setHeld({ id, size });
      if (resizing === false && size) {
        setHeld(undefined);
        store.edit((flow) => resizeLoop(flow, kinds, id, size));
      }
    }
  }

  return { held, onNodeDrag, onNodeDragStop, onNodesChange };
}
