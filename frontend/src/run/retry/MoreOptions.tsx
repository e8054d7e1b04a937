import { Checkbox, Group, Stack } from "@mantine/core";
import type { Caps } from "../../api/runs";
import type { DryRun } from "../../api/types";
import { CapFields } from "../actions/CapFields";
import classes from "./retry.module.css";

interface Props {
  steps: DryRun["steps"];
  fresh: string[];
  onFresh: (nodes: string[]) => void;
  caps: Caps;
  onCaps: (caps: Caps) => void;
}

export function MoreOptions({ steps, fresh, onFresh, caps, onCaps }: Props) {
  return (
    <details className={classes.more}>
      <summary>Call steps afresh, or cap the spending</summary>
      <Stack gap="sm" mt="xs">
        {steps.length > 0 && (
          <Checkbox.Group
            label="Call afresh in the items that failed"
            description="For when a step's answer is what broke a later step. A step outside the loops is simply called again."
            value={fresh}
            onChange={onFresh}
          >
            <Group gap="sm" mt={8}>
              {steps.map(({ node, title }) => (
                <Checkbox key={node} value={node} label={title} />
              ))}
            </Group>
          </Checkbox.Group>
        )}
        <CapFields caps={caps} onChange={onCaps} placeholder="None" />
      </Stack>
    </details>
  );
}
