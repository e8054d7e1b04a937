import {
  type ConnectionLineComponentProps,
  getBezierPath,
  type HandleBounds,
  type OnConnectEnd,
} from "@xyflow/react";
import { loopAt } from "../document/dropTargets";
import { BODY, drawnExits, type Exit, edgeFrom } from "../document/edges";
import { canvasBox, contains } from "../document/geometry";
import {
  enclosingLoops,
  type FlowDocument,
  getNode,
  isHidden,
  isLoop,
  type Kinds,
  type Point,
} from "../document/model";
import { wireRefusal } from "../document/wires";
import { chooseStep } from "../state/adding";
import { useDiagram, useEditorState } from "../state/editor";
import { currentFlow, drawWire } from "../state/gestures";
import { DragHint } from "./DragHint";
import { HANDLES } from "./nodeViews";
import { screenPoint } from "./useDragging";
import classes from "./wires.module.css";

type Drag = { fromHandle: HandleBounds; toHandle: HandleBounds | null; to: Point };

/** The exit that is dragged from, and the node that the wire would end on: any but the loops that it runs through. */
function endsOf(
  flow: FlowDocument,
  kinds: Kinds,
  { fromHandle, toHandle, to }: Drag,
): { exit: Exit; target?: string } {
  const source = getNode(flow, fromHandle.nodeId);
  const exit = drawnExits(flow, kinds, source).find((_, index) => HANDLES.exit(index) === fromHandle.id) ?? {
    from: source.id,
    port: BODY,
  };
  if (toHandle?.type === "target") return { exit, target: toHandle.nodeId };
  const card = flow.nodes.find(
    (node) => !isLoop(node) && !isHidden(flow, node) && contains(canvasBox(flow, node), to),
  );
  const target = card?.id ?? loopAt(flow, to);
  const isGround = [source, ...enclosingLoops(flow, source)].some(
    (node) => isLoop(node) && node.id === target,
  );
  return { exit, target: isGround ? undefined : target };
}

/** A wire that is let go on a step joins it; one that is let go on open canvas asks for a new step. */
export function useWireDrop(): OnConnectEnd {
  const diagram = useDiagram();
  return (event, { fromHandle, toHandle, to }) => {
    if (!fromHandle || !to) return;
    const [flow, screen] = [currentFlow(diagram), screenPoint(event)];
    const { exit, target } = endsOf(flow, diagram.kinds, { fromHandle, toHandle, to });
    // Bringing a wire back to where it began, or off the canvas, calls it off.
    if (target === exit.from || !document.elementFromPoint(screen.x, screen.y)?.closest(".react-flow__pane"))
      return;
    if (target !== undefined) return drawWire(diagram, edgeFrom(exit, target));
    const source = getNode(flow, exit.from);
    const parent = isLoop(source) && exit.port === BODY ? source.id : source.parent;
    chooseStep(diagram, {
      placement: { parent, after: exit },
      screen,
      canvas: loopAt(flow, to) === parent ? to : undefined,
    });
  };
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
  const { kinds } = useDiagram();
  const flow = useEditorState((state) => state.flow);
  const to = { x: toX, y: toY };
  const { exit, target } = endsOf(flow, kinds, { fromHandle, toHandle, to });
  const edge = target === undefined ? undefined : edgeFrom(exit, target);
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
      {refusal && <DragHint at={to} text={refusal} isRefusal />}
      {!edge && <DragHint at={to} text="Let go to add a step" />}
    </>
  );
}
