import { Tooltip } from "@mantine/core";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { formatPlural } from "../../ui/format";
import classes from "./problems.module.css";
import type { ShownProblem } from "./useProblems";

export function ProblemBadge({ problems }: { problems: ShownProblem[] }) {
  if (!problems.length) return null;
  const severity = problems.some((problem) => problem.severity === "error") ? "error" : "warning";
  return (
    <Tooltip label={problems.map((problem) => problem.message).join(" ")} multiline maw={320}>
      <span
        className={classes.badge}
        data-severity={severity}
        role="img"
        aria-label={formatPlural(problems.length, "problem")}
      >
        {severity === "error" ? <CircleAlert size={13} /> : <TriangleAlert size={13} />}
        {problems.length}
      </span>
    </Tooltip>
  );
}
