import "@xyflow/react/base.css";
import { useComputedColorScheme } from "@mantine/core";
import { Background, ReactFlow } from "@xyflow/react";
import { type ReactNode, useRef } from "react";
import { useDiagram } from "../state/editor";
import classes from "./Canvas.module.css";
import { DraggedWire, useWireDrop } from "./DraggedWire";
import { DragHint } from "./DragHint";
import { LoopContainer } from "./LoopContainer";
import { NoteCard } from "./NoteCard";
import type { Annotations } from "./nodeViews";
import { StepCard } from "./StepCard";
import { Toolbar, type Tools } from "./Toolbar";
import { useDragging } from "./useDragging";
import { MIN_ZOOM, useReveal } from "./useReveal";
import { useSelecting } from "./useSelecting";
import { useViews } from "./useViews";
import { Wire } from "./Wire";

const NODE_TYPES = { step: StepCard, loop: LoopContainer, note: NoteCard };
const EDGE_TYPES = { wire: Wire };
const ADDING_KEYS = ["Shift", "Meta", "Control"];
const MIDDLE_BUTTON = [1];

type Props = { annotations: Annotations; tools?: Tools; children?: ReactNode };

/** Draws the diagram's flow. It needs a `ReactFlowProvider` around it, and fills a flex row. */
export function Surface({ annotations, tools, children }: Props) {
  const { canEdit } = useDiagram();
  const { drag, hint, onResize, ...dragging } = useDragging();
  const { onSelect, ...selecting } = useSelecting();
  const { nodes, wires } = useViews(annotations, drag);
  const frame = useRef<HTMLDivElement>(null);
  useReveal(frame);

  return (
    <div ref={frame} className={classes.canvas}>
      <ReactFlow
        nodes={nodes}
        edges={wires}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        {...dragging}
        {...selecting}
        onNodesChange={(changes) => {
          onSelect(changes);
          onResize(changes);
        }}
        onConnectEnd={useWireDrop()}
        connectionLineComponent={DraggedWire}
        nodesDraggable={canEdit}
        nodesConnectable={canEdit}
        connectOnClick={false}
        selectNodesOnDrag={false}
        nodeDragThreshold={3}
        connectionDragThreshold={4}
        selectionOnDrag={canEdit}
        panOnDrag={canEdit ? MIDDLE_BUTTON : true}
        paneDragThreshold={3}
        deleteKeyCode={null}
        selectionKeyCode={null}
        multiSelectionKeyCode={ADDING_KEYS}
        disableKeyboardA11y
        zIndexMode="manual"
        panOnScroll
        zoomOnDoubleClick={false}
        minZoom={MIN_ZOOM}
        forceColorMode={useComputedColorScheme()}
      >
        <Background gap={20} size={1.5} />
        <Toolbar {...tools} />
        {hint && <DragHint {...hint} />}
        {children}
      </ReactFlow>
    </div>
  );
}
