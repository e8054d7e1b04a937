import { type DragEvent, type ReactNode, useState } from "react";
import type { Name } from "../../api/types";
import { droppedName, holdsName } from "./expressions/dragging";
import classes from "./settings.module.css";

/** A setting that takes a dragged name. A text with expressions inside it puts the name where it is dropped instead. */
export function DropTarget({ onName, children }: { onName?: (name: Name) => void; children: ReactNode }) {
  const [isOver, setOver] = useState(false);
  const isOurs = ({ dataTransfer, target }: DragEvent) =>
    holdsName(dataTransfer) && !(target instanceof Element && target.closest(".cm-content, textarea"));

  function hover(event: DragEvent) {
    setOver(onName !== undefined && isOurs(event));
    if (!isOurs(event)) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = onName ? "copy" : "none";
  }

  function drop(event: DragEvent) {
    setOver(false);
    const name = droppedName(event.dataTransfer);
    if (!name || event.isDefaultPrevented() || !isOurs(event)) return;
    event.preventDefault();
    onName?.(name);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard has the chips and completion for this
    <div
      className={classes.target}
      data-over={isOver || undefined}
      onDragOver={hover}
      onDragLeave={() => setOver(false)}
      onDrop={drop}
    >
      {children}
    </div>
  );
}
