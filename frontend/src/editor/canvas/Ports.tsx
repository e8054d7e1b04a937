import { Handle, Position, useUpdateNodeInternals } from "@xyflow/react";
import { useEffect, useEffectEvent } from "react";
import { exitShare } from "../document/geometry";
import { useEditorState } from "../state/editor";
import classes from "./nodes.module.css";
import { HANDLES, type PortsView } from "./nodeViews";

/** React Flow measures handles only when a node changes size; `layout` must change whenever they move. */
export function useHandleMeasuring(id: string, layout: string | number): void {
  const updateNodeInternals = useUpdateNodeInternals();
  const measure = useEffectEvent((_layout: string | number) => updateNodeInternals(id));
  useEffect(() => measure(layout), [layout]);
}

export function Ports({
  id,
  ports,
  isConnectable,
}: {
  id: string;
  ports: PortsView;
  isConnectable: boolean;
}) {
  const { axis, hasEntry, exits } = ports;
  const awaited = useEditorState(({ landing }) => (landing?.after?.from === id ? landing.after : undefined));
  useHandleMeasuring(id, `${axis} ${hasEntry} ${exits.length}`);
  return (
    <>
      {hasEntry && (
        <Handle
          id={HANDLES.entry}
          type="target"
          position={axis === "x" ? Position.Left : Position.Top}
          className={classes.entry}
          isConnectable={isConnectable}
          isConnectableStart={false}
        />
      )}
      {exits.map(({ port, isFree }, index) => (
        <Handle
          key={HANDLES.exit(index)}
          id={HANDLES.exit(index)}
          type="source"
          position={axis === "x" ? Position.Right : Position.Bottom}
          className={classes.exit}
          style={{ [axis === "x" ? "top" : "left"]: `${exitShare(index, exits.length) * 100}%` }}
          isConnectable={isConnectable}
          data-port={port ?? ""}
          data-free={isFree || undefined}
          data-awaited={(awaited && awaited.port === port) || undefined}
        >
          {isFree && port !== undefined && <span className={classes.portLabel}>{port}</span>}
        </Handle>
      ))}
    </>
  );
}
