import { Alert, Radio, Stack, Text } from "@mantine/core";
import type { FlowTriggers } from "../api/triggers";

interface Props {
  reuse: boolean;
  warnings: FlowTriggers["reuse_warnings"];
  onChange: (reuse: boolean) => void;
}

/** A trigger's `reuse`, with whatever the chosen way would do unexpectedly in this flow. */
export function RowsChoice({ reuse, warnings, onChange }: Props) {
  const shown = reuse ? warnings.only_new : warnings.every_row;
  return (
    <Radio.Group
      label="Work on"
      value={reuse ? "new" : "all"}
      onChange={(value) => onChange(value === "new")}
    >
      <Stack gap="xs" mt={6}>
        <Radio
          value="new"
          label="Only new and changed rows"
          description="The others keep their results, at no cost. The new rows can be downloaded alone."
        />
        <Radio value="all" label="Every row, each time" description="Every row is paid for again." />
        {shown.length > 0 && (
          <Alert color="yellow" p="xs" role="note">
            <Stack gap={6}>
              {shown.map((warning) => (
                <Text key={warning} size="xs">
                  {warning}
                </Text>
              ))}
            </Stack>
          </Alert>
        )}
      </Stack>
    </Radio.Group>
  );
}
