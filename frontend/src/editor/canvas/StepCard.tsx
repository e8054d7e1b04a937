import type { NodeProps } from "@xyflow/react";
import { memo } from "react";
import { KindIcon } from "../../ui/KindIcon";
import { ProblemBadge } from "../problems/Problems";
import { StaleIndicator } from "../running/StaleBadge";
import { StepStatus, StepValue } from "../watching/StepStatus";
import classes from "./nodes.module.css";
import { drawsAlike, type StepView } from "./nodeViews";
import { Ports } from "./Ports";

export const StepCard = memo(function StepCard({ id, data, selected }: NodeProps<StepView>) {
  return (
    <div className={classes.card} data-selected={selected || undefined}>
      <div className={classes.heading}>
        <KindIcon kind={data.kind} />
        <span className={classes.title}>{data.title}</span>
        <StaleIndicator id={id} />
        <ProblemBadge problems={data.problems} />
      </div>
      <div className={classes.summary}>
        <StepValue id={id}>{data.summary || "Not filled in yet"}</StepValue>
      </div>
      {data.costs && (
        <span className={classes.costs} title={data.costs}>
          {data.costs}
        </span>
      )}
      <StepStatus id={id} />
      <Ports id={id} title={data.title} ports={data.ports} />
    </div>
  );
}, drawsAlike);
