import { Badge } from "@mantine/core";
import { Handle, type NodeProps, NodeResizeControl, Position } from "@xyflow/react";
import { memo } from "react";
import { KindIcon } from "../../ui/KindIcon";
import { BODY_PADDING, CARD, LOOP_HEADER, PILL } from "../document/geometry";
import { NameChip } from "../NameChip";
import { ProblemBadge } from "../problems/ProblemBadge";
import { useBoard, useEditorState } from "../state/editor";
import classes from "./nodes.module.css";
import { HANDLES, LOOP_GRIP, type LoopView } from "./nodeViews";
import { Ports, useHandleMeasuring } from "./Ports";

export const LoopContainer = memo(function LoopContainer({
  id,
  data,
  selected,
  isConnectable,
}: NodeProps<LoopView>) {
  const { canEdit } = useBoard();
  const isTarget = useEditorState((state) => state.landing?.parent === id);
  const { pill, smallest } = data;
  useHandleMeasuring(id, pill.middle);
  return (
    <div className={classes.loop} data-selected={selected || undefined} data-target={isTarget || undefined}>
      <div className={`${classes.loopHeader} ${LOOP_GRIP}`} style={{ height: LOOP_HEADER }}>
        <KindIcon kind={data.kind} />
        <span className={classes.title}>{data.title}</span>
        <Badge color="gray" fz="xs" flex="none">
          {data.isCount ? "Count" : "Linked"}
        </Badge>
        {data.source && <NameChip>{data.source}</NameChip>}
        <span className={classes.summary}>{data.summary}</span>
        <ProblemBadge problems={data.problems} />
      </div>
      <div className={classes.pill} style={{ ...PILL, top: pill.middle - PILL.height / 2 }}>
        <span title={pill.label}>{pill.label}</span>
        <Handle
          id={HANDLES.body}
          type="source"
          position={Position.Right}
          className={classes.exit}
          isConnectable={isConnectable}
          data-port={HANDLES.body}
        />
        <Handle
          id={HANDLES.back}
          type="target"
          position={Position.Bottom}
          className={classes.entry}
          isConnectable={isConnectable}
          isConnectableStart={false}
        />
      </div>
      {data.isEmpty && (
        <div
          className={classes.vacancy}
          style={{
            left: BODY_PADDING.left,
            right: BODY_PADDING.right,
            top: pill.middle - CARD.height / 2,
            height: CARD.height,
          }}
        >
          Drop the steps to repeat here
        </div>
      )}
      <Ports id={id} ports={data.ports} isConnectable={isConnectable} />
      {canEdit && (
        <NodeResizeControl
          className={classes.resizer}
          minWidth={smallest.width}
          minHeight={smallest.height}
          autoScale={false}
        />
      )}
    </div>
  );
});
