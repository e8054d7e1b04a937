import { Checkbox, Group } from "@mantine/core";
import type { DryRun } from "../../api/types";
import classes from "./retry.module.css";

interface Props {
  steps: DryRun["steps"];
  fresh: string[];
  onChange: (nodes: string[]) => void;
}

export function FreshSteps({ steps, fresh, onChange }: Props) {
  if (steps.length === 0) return null;
  return (
    <details className={classes.more}>
      <summary>Call steps afresh</summary>
      <Checkbox.Group
        mt="xs"
        label="Call afresh in the items that failed"
        description="For when a step's answer is what broke a later step. A step outside the loops is simply called again."
        value={fresh}
        onChange={onChange}
      >
        <Group gap="sm" mt={8}>
          {steps.map(({ node, title }) => (
            <Checkbox key={node} value={node} label={title} />
          ))}
        </Group>
      </Checkbox.Group>
    </details>
  );
}
