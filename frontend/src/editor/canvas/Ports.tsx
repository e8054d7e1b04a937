import { Handle, Position, useUpdateNodeInternals } from "@xyflow/react";
import { useEffect, useRef } from "react";
import { exitShare, flowAxis } from "../document/geometry";
import { useDiagram, useEditorState } from "../state/editor";
import { AddButton } from "./AddButton";
import { HANDLES, type PortsView } from "./nodeViews";
import classes from "./ports.module.css";

/** React Flow measures handles only when a node appears or changes size; `layout` must change whenever they move. */
export function useHandleMeasuring(id: string, layout: string): void {
  const updateNodeInternals = useUpdateNodeInternals();
  const measured = useRef(layout);
  useEffect(() => {
    if (layout !== measured.current) updateNodeInternals(id);
    measured.current = layout;
  });
}

type Props = { id: string; title: string; ports: PortsView };

export function Ports({ id, title, ports: { parent, hasEntry, exits } }: Props) {
  const { canEdit } = useDiagram();
  const axis = flowAxis(parent);
  const awaited = useEditorState(({ placement }) =>
    placement?.after?.from === id ? placement.after : undefined,
  );
  useHandleMeasuring(id, `${axis} ${hasEntry} ${exits.length}`);
  return (
    <>
      {hasEntry && (
        <Handle
          id={HANDLES.entry}
          type="target"
          position={axis === "x" ? Position.Left : Position.Top}
          className={classes.entry}
          isConnectable={canEdit}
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
          isConnectable={canEdit}
          data-port={port ?? ""}
          data-free={isFree || undefined}
          data-awaited={(awaited && awaited.port === port) || undefined}
        >
          {isFree && (canEdit || port !== undefined) && (
            <span className={classes.stub}>
              {port !== undefined && <span className={classes.label}>{port}</span>}
              {canEdit && (
                <AddButton
                  className={classes.add}
                  label={`Add a step after ${title}${port === undefined ? "" : ` (${port})`}`}
                  placement={() => ({ parent, after: { from: id, port } })}
                />
              )}
            </span>
          )}
        </Handle>
      ))}
    </>
  );
}
