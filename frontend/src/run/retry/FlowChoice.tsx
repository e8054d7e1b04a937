import { Anchor, Radio, Stack, Text } from "@mantine/core";
import { Link } from "react-router";
import type { Run, Schemas } from "../../api/types";
import { differenceTitle } from "../compare/Differences";

type Since = Schemas["Since"];

const MOST_NAMED = 4;

export function hasChanged({ differences, files }: Since): boolean {
  return differences.length + files.length > 0;
}

function describeChanges({ differences, files }: Since): string {
  const all = [...files.map((name) => `the rows of ${name}`), ...differences.map(differenceTitle)];
  const more = all.length > MOST_NAMED ? `, and ${all.length - MOST_NAMED} more` : "";
  return `Changed: ${all.slice(0, MOST_NAMED).join(", ")}${more}. A call whose settings have changed is made again, also for items that succeeded.`;
}

interface Props {
  run: Run;
  since: Since;
  draft: boolean;
  onChange: (draft: boolean) => void;
}

export function FlowChoice({ run, since, draft, onChange }: Props) {
  if (!hasChanged(since)) {
    return (
      <Text size="sm" c="dimmed">
        The flow is as this run had it. You can first fix{" "}
        <Anchor component={Link} to={`/flows/${run.flow}`} inherit underline="always">
          the flow
        </Anchor>
        ,{" "}
        <Anchor component={Link} to="/connections" inherit underline="always">
          a connection
        </Anchor>
        , or an item's cells in its drawer.
      </Text>
    );
  }
  return (
    <Radio.Group
      label="The flow has been edited. Retry with"
      value={draft ? "draft" : "version"}
      onChange={(value) => onChange(value === "draft")}
    >
      <Stack gap="xs" mt={6}>
        <Radio value="draft" label="The flow as it is now" description={describeChanges(since)} />
        <Radio
          value="version"
          label={`Version ${run.version}, as this run had it`}
          description="Only what failed or did not run is called."
        />
      </Stack>
    </Radio.Group>
  );
}
