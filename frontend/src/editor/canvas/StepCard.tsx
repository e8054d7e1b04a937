import type { NodeProps } from "@xyflow/react";
import { memo } from "react";
import { KindIcon } from "../../ui/KindIcon";
import { ProblemBadge } from "../problems/ProblemBadge";
import classes from "./nodes.module.css";
import type { StepView } from "./nodeViews";
import { Ports } from "./Ports";

export const StepCard = memo(function StepCard({ id, data, selected, isConnectable }: NodeProps<StepView>) {
  return (
    <div className={classes.card} data-selected={selected || undefined}>
      <div className={classes.heading}>
        <KindIcon kind={data.kind} />
        <span className={classes.title}>{data.title}</span>
        <ProblemBadge problems={data.problems} />
      </div>
      <div className={classes.summary}>{data.summary || "Not filled in yet"}</div>
      <Ports id={id} ports={data.ports} isConnectable={isConnectable} />
    </div>
  );
});
