import { ActionIcon, Badge } from "@mantine/core";
import { Handle, type NodeProps, NodeResizeControl, Position } from "@xyflow/react";
import { ChevronsDownUp, ChevronsUpDown } from "lucide-react";
import { memo } from "react";
import { formatPlural } from "../../ui/format";
import { KindIcon } from "../../ui/KindIcon";
import { BODY } from "../document/edges";
import { BODY_PADDING, CARD, LOOP_HEADER, PILL } from "../document/geometry";
import { NameChip } from "../NameChip";
import { ProblemBadge } from "../problems/Problems";
import { StaleIndicator } from "../running/StaleBadge";
import { useDiagram, useEditorState } from "../state/editor";
import { toggleCollapsed } from "../state/gestures";
import { LoopProgress } from "../watching/LoopProgress";
import { AddButton } from "./AddButton";
import classes from "./loops.module.css";
import cards from "./nodes.module.css";
import { drawsAlike, HANDLES, LOOP_GRIP, type LoopView } from "./nodeViews";
import { Ports, useHandleMeasuring } from "./Ports";
import ports from "./ports.module.css";

type Props = Pick<NodeProps<LoopView>, "id" | "data">;

function Badges({ id, data }: Props) {
  const diagram = useDiagram();
  const label = `${data.isCollapsed ? "Expand" : "Collapse"} ${data.title}`;
  return (
    <span className={classes.badges}>
      <StaleIndicator id={id} />
      <ProblemBadge problems={data.problems} />
      <LoopProgress id={id} />
      <ActionIcon
        className="nodrag"
        variant="subtle"
        color="gray"
        size={26}
        title={label}
        aria-label={label}
        onClick={(event) => {
          event.stopPropagation();
          toggleCollapsed(diagram, id);
        }}
      >
        {data.isCollapsed ? <ChevronsUpDown size={15} /> : <ChevronsDownUp size={15} />}
      </ActionIcon>
    </span>
  );
}

function Collapsed({ id, data }: Props) {
  return (
    <div className={`${classes.collapsed} ${LOOP_GRIP}`}>
      <div className={cards.heading}>
        <KindIcon kind={data.kind} />
        <span className={cards.title}>{data.title}</span>
        <Badges id={id} data={data} />
      </div>
      <div className={cards.summary}>
        {[formatPlural(data.steps, "step"), data.source, data.summary].filter(Boolean).join(" · ")}
      </div>
    </div>
  );
}

function Open({ id, data }: Props) {
  const { canEdit } = useDiagram();
  const { pill, smallest } = data;
  const vacancy = {
    left: BODY_PADDING.left,
    right: BODY_PADDING.right,
    top: pill.middle - CARD.height / 2,
    height: CARD.height,
  };
  return (
    <>
      <div className={`${classes.header} ${LOOP_GRIP}`} style={{ height: LOOP_HEADER }}>
        <KindIcon kind={data.kind} />
        <span className={cards.title}>{data.title}</span>
        <Badge color="gray" fz="xs" flex="none">
          {data.isCount ? "Count" : "Linked"}
        </Badge>
        {data.source && <NameChip>{data.source}</NameChip>}
        <span className={`${cards.summary} ${classes.summary}`} title={data.summary}>
          {data.summary}
        </span>
        <Badges id={id} data={data} />
      </div>
      <div className={classes.pill} style={{ ...PILL, top: pill.middle - PILL.height / 2 }}>
        <span title={pill.label}>{pill.label}</span>
        <Handle
          id={HANDLES.body}
          type="source"
          position={Position.Right}
          className={ports.exit}
          isConnectable={canEdit}
          data-port={HANDLES.body}
        />
        <Handle
          id={HANDLES.back}
          type="target"
          position={Position.Bottom}
          className={ports.entry}
          isConnectable={canEdit}
          isConnectableStart={false}
        />
      </div>
      {!data.steps && canEdit && (
        <div className={classes.vacancy} style={vacancy}>
          <AddButton
            label={`Add the first step of ${data.title}`}
            placement={() => ({ parent: id, after: { from: id, port: BODY } })}
          >
            Add the steps to repeat, or drop them here
          </AddButton>
        </div>
      )}
      {canEdit && (
        <NodeResizeControl
          className={cards.resizer}
          minWidth={smallest.width}
          minHeight={smallest.height}
          autoScale={false}
        />
      )}
    </>
  );
}

export const LoopContainer = memo(function LoopContainer({ id, data, selected }: NodeProps<LoopView>) {
  const isTarget = useEditorState((state) => state.placement?.parent === id);
  useHandleMeasuring(id, `${data.pill.middle} ${data.isCollapsed}`);
  return (
    <div className={classes.loop} data-selected={selected || undefined} data-target={isTarget || undefined}>
      {data.isCollapsed ? <Collapsed id={id} data={data} /> : <Open id={id} data={data} />}
      <Ports id={id} title={data.title} ports={data.ports} />
    </div>
  );
}, drawsAlike);
