import {
  type ConnectionLineComponentProps,
  getBezierPath,
  type HandleBounds,
  ViewportPortal,
} from "@xyflow/react";
import { BODY, drawnExits, edgeFrom } from "../document/edges";
import { canvasBox, contains } from "../document/geometry";
import { loopAt } from "../document/landing";
import {
  enclosingLoops,
  type FlowDocument,
  type FlowEdge,
  getNode,
  isLoop,
  type Kinds,
  type Point,
} from "../document/model";
import { wireRefusal } from "../document/wires";
import { useBoard, useEditorState } from "../state/editor";
import { HANDLES } from "./nodeViews";
import classes from "./wires.module.css";

type Drag = { fromHandle: HandleBounds; toHandle: HandleBounds | null; to: Point };

/** The wire that letting go would draw. It may end anywhere on a node, but not on the ground that it runs over. */
export function draggedEdge(
  flow: FlowDocument,
  kinds: Kinds,
  { fromHandle, toHandle, to }: Drag,
): FlowEdge | undefined {
  const source = getNode(flow, fromHandle.nodeId);
  const exit = drawnExits(flow, kinds, source).find((_, index) => HANDLES.exit(index) === fromHandle.id) ?? {
    from: source.id,
    port: BODY,
  };
  if (toHandle?.type === "target") return edgeFrom(exit, toHandle.nodeId);
  const card = flow.nodes.find((node) => !isLoop(node) && contains(canvasBox(flow, node), to));
  const target = card?.id ?? loopAt(flow, to);
  const isGround = [source, ...enclosingLoops(flow, source)].some((node) => node.id === target);
  return target === undefined || isGround ? undefined : edgeFrom(exit, target);
}

export function DraggedWire({
  fromX,
  fromY,
  toX,
  toY,
  fromPosition,
  toPosition,
  fromHandle,
  toHandle,
}: ConnectionLineComponentProps) {
  const { kinds } = useBoard();
  const flow = useEditorState((state) => state.flow);
  const edge = draggedEdge(flow, kinds, { fromHandle, toHandle, to: { x: toX, y: toY } });
  const refusal = edge && wireRefusal(flow, edge);
  const [path] = getBezierPath({
    sourceX: fromX,
    sourceY: fromY,
    sourcePosition: fromPosition,
    targetX: toX,
    targetY: toY,
    targetPosition: toPosition,
  });
  return (
    <>
      <path
        d={path}
        className={classes.dragged}
        data-refused={!!refusal || undefined}
        data-ready={(edge && !refusal) || undefined}
      />
      {refusal && (
        <ViewportPortal>
          <div
            className={classes.refusal}
            style={{ transform: `translate(${toX}px, ${toY + 18}px) translateX(-50%)` }}
          >
            {refusal}
          </div>
        </ViewportPortal>
      )}
    </>
  );
}
