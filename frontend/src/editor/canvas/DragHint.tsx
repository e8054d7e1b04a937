import { useViewportStore, ViewportPortal } from "@xyflow/react";
import type { Point } from "../document/model";
import classes from "./wires.module.css";

export type Hint = { at: Point; text: string; isRefusal?: boolean };

/** Says, under the pointer, what letting go would do. It keeps its size at any zoom. */
export function DragHint({ at, text, isRefusal }: Hint) {
  const zoom = useViewportStore(({ transform }) => transform[2]);
  return (
    <ViewportPortal>
      <div
        className={classes.hint}
        data-refusal={isRefusal || undefined}
        style={{ transform: `translate(${at.x}px, ${at.y}px) scale(${1 / zoom}) translate(-50%, 12px)` }}
      >
        {text}
      </div>
    </ViewportPortal>
  );
}
