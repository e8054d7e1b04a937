import "@xyflow/react/base.css";
import { useComputedColorScheme } from "@mantine/core";
import { Background, type EdgeChangeset, type OnConnectEnd, ReactFlow, useReactFlow } from "@xyflow/react";
import { type MouseEvent, type ReactNode, useRef } from "react";
import { loopAt } from "../document/landing";
import { useBoard } from "../state/editor";
import { drawWire } from "../state/gestures";
import classes from "./Canvas.module.css";
import { DraggedWire, draggedEdge } from "./DraggedWire";
import { LoopContainer } from "./LoopContainer";
import type { Marks } from "./nodeViews";
import { StepCard } from "./StepCard";
import { Toolbar } from "./Toolbar";
import { useNodeGestures } from "./useNodeGestures";
import { MIN_ZOOM, useReveal } from "./useReveal";
import { useShortcuts } from "./useShortcuts";
import { useViews } from "./useViews";
import { Wire } from "./Wire";
import type { WireView } from "./wireViews";

const NODE_TYPES = { step: StepCard, loop: LoopContainer };
const EDGE_TYPES = { wire: Wire };

const NO_MARKS: Marks = { attached: [], problems: [] };

type Props = { marks?: Marks; tools?: ReactNode; children?: ReactNode };

/** Draws the board's flow. It needs a `ReactFlowProvider` around it, and fills a flex row. */
export function Surface({ marks = NO_MARKS, tools, children }: Props) {
  const editor = useBoard();
  const { store, kinds, canEdit } = editor;
  const { screenToFlowPosition } = useReactFlow();
  const { held, ...nodeGestures } = useNodeGestures();
  const { nodes, wires } = useViews(marks, held);
  const frame = useRef<HTMLDivElement>(null);
  useReveal(frame);
  useShortcuts();

  function onEdgesChange(changes: EdgeChangeset<WireView>) {
    for (const { id, selected } of changes.getByType("select")) {
      if (selected) store.select({ edge: id });
      else if (store.state.getState().selection?.edge === id) store.select(undefined);
    }
  }

  const onConnectEnd: OnConnectEnd = (_, { fromHandle, toHandle, to }) => {
    const edge =
      fromHandle && to && draggedEdge(store.state.getState().flow, kinds, { fromHandle, toHandle, to });
    if (edge) drawWire(editor, edge);
  };

  // A loop's body lets the pointer through, so that one can pan there; a plain click still picks the loop.
  function onPaneClick(event: MouseEvent) {
    const loop = loopAt(
      store.state.getState().flow,
      screenToFlowPosition({ x: event.clientX, y: event.clientY }),
    );
    // React Flow clears the selection straight after this call.
    if (loop !== undefined) queueMicrotask(() => store.select({ node: loop }));
  }

  return (
    <div ref={frame} className={classes.canvas}>
      <ReactFlow
        nodes={nodes}
        edges={wires}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        {...nodeGestures}
        onEdgesChange={onEdgesChange}
        onConnectEnd={onConnectEnd}
        onPaneClick={onPaneClick}
        connectionLineComponent={DraggedWire}
        nodesDraggable={canEdit}
        nodesConnectable={canEdit}
        connectOnClick={false}
        selectNodesOnDrag={false}
        nodeDragThreshold={3}
        deleteKeyCode={null}
        selectionKeyCode={null}
        multiSelectionKeyCode={null}
        zIndexMode="manual"
        panOnScroll
        zoomOnDoubleClick={false}
        minZoom={MIN_ZOOM}
        forceColorMode={useComputedColorScheme()}
      >
        <Background gap={20} size={1.5} />
        <Toolbar>{tools}</Toolbar>
      </ReactFlow>
      {children}
    </div>
  );
}
