import type { KeyboardEvent, PointerEvent } from "react";
import { LEAST_HEIGHT } from "./layout";
import classes from "./TrialPanel.module.css";

const KEY_STEP = 44;
/** What the canvas keeps: its two bars and a card between them. The style sheet holds it to the same. */
const CANVAS_HEIGHT = 160;

/** The panel's upper edge, moved by dragging or with the arrow keys. */
export function Resizer({ height, onResize }: { height: number; onResize: (height: number) => void }) {
  function resize(edge: HTMLElement, wanted: (panel: DOMRect) => number): void {
    const panel = edge.parentElement;
    if (!panel?.parentElement) return;
    const most = panel.parentElement.clientHeight - CANVAS_HEIGHT;
    onResize(Math.round(Math.max(LEAST_HEIGHT, Math.min(most, wanted(panel.getBoundingClientRect())))));
  }
  function onPointerMove({ currentTarget, pointerId, clientY }: PointerEvent<HTMLElement>): void {
    if (currentTarget.hasPointerCapture(pointerId)) resize(currentTarget, (panel) => panel.bottom - clientY);
  }
  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const step = { ArrowUp: KEY_STEP, ArrowDown: -KEY_STEP }[event.key];
    if (!step) return;
    event.preventDefault();
    resize(event.currentTarget, (panel) => panel.height + step);
  }
  return (
    <hr
      className={classes.resizer}
      aria-label="Height of the trial table"
      aria-valuenow={height}
      aria-valuemin={LEAST_HEIGHT}
      aria-valuemax={Math.max(height, window.innerHeight - CANVAS_HEIGHT)}
      tabIndex={0}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
    />
  );
}
