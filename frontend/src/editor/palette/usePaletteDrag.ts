import { useWindowEvent } from "@mantine/hooks";
import { useReactFlow } from "@xyflow/react";
import { type PointerEvent, useRef, useState } from "react";
import type { Kind } from "../../api/types";
import type { Point } from "../document/model";
import { newNode } from "../document/nodes";
import { type Placement, placementRefusal } from "../document/placement";
import { cornerAt, placementUnder } from "../state/adding";
import { useEditor } from "../state/editor";
import { addStep } from "../state/gestures";

export type PaletteDrag = { kind: Kind; pointer: Point; placement?: Placement; refusal?: string };

/** A press that moves less than this many pixels is a click. */
const DRAG_THRESHOLD = 5;

/** Pointer handlers for one entry of the palette. Unlike HTML drag and drop, these work on touch screens too. */
export function usePaletteDrag(kind: Kind, onPick: () => void) {
  const editor = useEditor();
  const { store, kinds } = editor;
  const { screenToFlowPosition } = useReactFlow();
  const [drag, setDrag] = useState<PaletteDrag>();
  const pressedAt = useRef<Point>(undefined);
  const hasDragged = useRef(false);

  function aim(pointer: Point) {
    if (!document.elementFromPoint(pointer.x, pointer.y)?.closest(".react-flow")) return undefined;
    const { flow } = store.state.getState();
    const [node, at] = [newNode(flow, kind), screenToFlowPosition(pointer)];
    const placement = placementUnder(editor, at);
    const corner = cornerAt(node, placement, at);
    return { node, placement, corner, refusal: placementRefusal(flow, kinds, node, placement.parent) };
  }

  function stop() {
    pressedAt.current = undefined;
    setDrag(undefined);
    store.showPlacement(undefined);
  }

  useWindowEvent("keydown", (event) => {
    if (event.key === "Escape" && pressedAt.current) stop();
  });

  const handlers = {
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      pressedAt.current = { x: event.clientX, y: event.clientY };
      hasDragged.current = false;
    },
    onPointerMove({ clientX: x, clientY: y }: PointerEvent) {
      const from = pressedAt.current;
      if (!from || (!hasDragged.current && Math.hypot(x - from.x, y - from.y) < DRAG_THRESHOLD)) return;
      hasDragged.current = true;
      const { placement, refusal } = aim({ x, y }) ?? {};
      setDrag({ kind, pointer: { x, y }, placement, refusal });
      store.showPlacement(refusal ? undefined : placement);
    },
    onPointerUp({ clientX: x, clientY: y }: PointerEvent) {
      const target = pressedAt.current && hasDragged.current ? aim({ x, y }) : undefined;
      stop();
      if (target) addStep(editor, target.node, target.placement, target.corner);
    },
    onPointerCancel: stop,
    // The browser ends a captured drag with a click; one from the keyboard has no `detail`.
    onClick({ detail }: { detail: number }) {
      if (detail === 0 || !hasDragged.current) onPick();
    },
  };
  return { drag, handlers };
}
