import { ActionIcon } from "@mantine/core";
import { BaseEdge, EdgeLabelRenderer, type EdgeProps, getBezierPath, Position } from "@xyflow/react";
import { Trash2 } from "lucide-react";
import { memo } from "react";
import { leavesBy } from "../document/edges";
import { useBoard, useEditorState } from "../state/editor";
import { removeWire } from "../state/gestures";
import { LAYERS } from "./nodeViews";
import classes from "./wires.module.css";
import type { BackRoute, WireView } from "./wireViews";

const CORNER = 14;
const ARROW = 9;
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

export const Wire = memo(function Wire({ data, selected, ...ends }: EdgeProps<WireView>) {
  const editor = useBoard();
  const isSplit = useEditorState(
    ({ landing }) =>
      !!data && !!landing?.after && landing.before === data.edge.to && leavesBy(data.edge, landing.after),
  );
  if (!data) return null;
  const [path, labelX, labelY] = data.back ? backPath(ends, data.back) : forwardPath(ends);
  const canRemove = selected && editor.canEdit;
  return (
    <g
      className={classes.wire}
      data-looping={data.isEntry || !!data.back || undefined}
      data-back={!!data.back || undefined}
      data-active={selected || isSplit || undefined}
    >
      <BaseEdge path={path} />
      <path
        d={`M 0 0 l ${-ARROW} -4.5 v 9 z`}
        fill="currentColor"
        transform={`translate(${ends.targetX} ${ends.targetY}) rotate(${ARROW_TURN[ends.targetPosition]})`}
      />
      {(data.label !== undefined || canRemove) && (
        <EdgeLabelRenderer>
          <div
            className={`${classes.labels} nopan`}
            style={{
              transform: `translate(-50%, -50%) translate(${labelX}px, ${labelY}px)`,
              zIndex: LAYERS.labels,
            }}
          >
            {data.label !== undefined && <span className={classes.label}>{data.label}</span>}
            {canRemove && (
              <ActionIcon
                variant="default"
                radius="xl"
                size={24}
                aria-label="Delete wire"
                onClick={() => removeWire(editor, data.edge)}
              >
                <Trash2 size={13} />
              </ActionIcon>
            )}
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
});
