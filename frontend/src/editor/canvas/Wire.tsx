import { useTimeout } from "@mantine/hooks";
import { BaseEdge, EdgeLabelRenderer, type EdgeProps, getBezierPath, Position } from "@xyflow/react";
import { Trash2 } from "lucide-react";
import { memo, useState } from "react";
import { leavesBy } from "../document/edges";
import type { FlowEdge } from "../document/model";
import { placementOn } from "../document/placement";
import { disconnectRefusal } from "../document/wires";
import { useDiagram, useEditorState } from "../state/editor";
import { currentFlow, removeWire } from "../state/gestures";
import { useWireState } from "../watching/store";
import { AddButton } from "./AddButton";
import { LAYERS } from "./nodeViews";
import ports from "./ports.module.css";
import classes from "./wires.module.css";
import type { BackRoute, WireView } from "./wireViews";

const CORNER = 14;
const ARROW = 9;
/** Time for the pointer to get from a wire to its buttons. */
const LINGER_MS = 500;
/** The turn of an arrow that points into a handle on that side. */
const ARROW_TURN = { [Position.Left]: 0, [Position.Top]: 90, [Position.Right]: 180, [Position.Bottom]: 270 };

type Ends = Pick<
  EdgeProps,
  "sourceX" | "sourceY" | "targetX" | "targetY" | "sourcePosition" | "targetPosition"
>;

/** Right, down, left along the lane, and up into the item pill. */
function backPath({ sourceX, sourceY, targetX, targetY }: Ends, route: BackRoute): [string, number, number] {
  const [turn, lane] = [sourceX + route.right, targetY + route.down];
  // Drawn from the pill outwards, so that the dashes of all edges in the lane coincide.
  const path = [
    `M ${targetX} ${targetY + ARROW} V ${lane - CORNER} q 0 ${CORNER} ${CORNER} ${CORNER}`,
    `H ${turn - CORNER} q ${CORNER} 0 ${CORNER} ${-CORNER}`,
    `V ${sourceY + CORNER} q 0 ${-CORNER} ${-CORNER} ${-CORNER} H ${sourceX}`,
  ];
  return [path.join(" "), (turn + targetX) / 2, lane];
}

function forwardPath(ends: Ends) {
  const isDownward = ends.targetPosition === Position.Top;
  return getBezierPath({
    ...ends,
    targetX: ends.targetX - (isDownward ? 0 : ARROW),
    targetY: ends.targetY - (isDownward ? ARROW : 0),
  });
}

function WireTools({ edge }: { edge: FlowEdge }) {
  const diagram = useDiagram();
  const flow = currentFlow(diagram);
  return (
    <>
      <AddButton
        className={ports.add}
        label="Add a step on this wire"
        placement={() => placementOn(currentFlow(diagram), edge)}
      />
      {!disconnectRefusal(flow, edge) && (
        <button
          type="button"
          className={ports.add}
          aria-label="Delete wire"
          tabIndex={-1}
          onClick={(event) => {
            event.stopPropagation();
            removeWire(diagram, edge);
          }}
        >
          <Trash2 size={12} />
        </button>
      )}
    </>
  );
}

export const Wire = memo(function Wire({ data, selected, ...ends }: EdgeProps<WireView>) {
  const { canEdit } = useDiagram();
  const [isPointedAt, setPointedAt] = useState(false);
  const leave = useTimeout(() => setPointedAt(false), LINGER_MS);
  const isSplit = useEditorState(
    ({ placement }) =>
      !!data &&
      !!placement?.after &&
      leavesBy(data.edge, placement.after) &&
      (placement.before === data.edge.to || !!data.back),
  );
  const travelled = useWireState(data?.edge);
  if (!data) return null;
  const [path, labelX, labelY] = data.back ? backPath(ends, data.back) : forwardPath(ends);
  const at = (layer: number) => ({
    left: labelX,
    top: labelY,
    zIndex: layer + (data.isLifted ? LAYERS.lifted : 0),
  });
  return (
    <g
      className={classes.wire}
      data-looping={data.isEntry || !!data.back || undefined}
      data-back={!!data.back || undefined}
      data-active={selected || isSplit || undefined}
      data-travelled={travelled}
      onPointerEnter={({ buttons }) => {
        leave.clear();
        if (!buttons) setPointedAt(true);
      }}
      onPointerLeave={() => leave.start()}
    >
      <BaseEdge path={path} />
      <path
        d={`M 0 0 l ${-ARROW} -4.5 v 9 z`}
        fill="currentColor"
        transform={`translate(${ends.targetX} ${ends.targetY}) rotate(${ARROW_TURN[ends.targetPosition]})`}
      />
      {data.label !== undefined && (
        <EdgeLabelRenderer>
          <span className={`${ports.label} ${classes.label}`} style={at(LAYERS.labels)}>
            {data.label}
          </span>
        </EdgeLabelRenderer>
      )}
      {canEdit && (selected || isPointedAt) && (
        <EdgeLabelRenderer>
          <div
            className={`${classes.tools} nopan`}
            style={at(LAYERS.wireTools)}
            data-beside={ends.targetPosition === Position.Top || undefined}
            data-labelled={data.label !== undefined || undefined}
          >
            <WireTools edge={data.edge} />
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
});
