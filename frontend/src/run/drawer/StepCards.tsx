import type { Run, StepRecord } from "../../api/types";
import { viewSearch } from "../view";
import { StepCard } from "./StepCard";

interface Props {
  run: Run;
  /** The loop whose body is shown, or `null` for the top level. */
  loop: string | null;
  path: number[];
  steps: StepRecord[];
  /** No more of these steps will run. */
  ended: boolean;
}

export function StepCards({ run, loop, path, steps, ended }: Props) {
  return run.outline
    .filter(({ parent, kind }) => parent === loop && kind !== "start")
    .map((node) => {
      const step = steps.find((record) => record.node === node.id);
      const hasTable = Object.hasOwn(run.loops, node.id) && step?.status !== "skipped";
      return (
        <StepCard
          key={node.id}
          run={run}
          node={node}
          path={path}
          step={step}
          ended={ended}
          table={hasTable ? viewSearch({ loop: node.id, parent: path }) : undefined}
        />
      );
    });
}
