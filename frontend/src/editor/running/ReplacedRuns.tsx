import { Alert, Anchor, Checkbox, Stack, Text } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "../../api/types";
import { formatPlural } from "../../ui/format";

interface Props {
  runs: Schemas["ReplacedRun"][];
  cancels: boolean;
  /** Not given where the new run takes their place in any case. */
  onChange?: (cancels: boolean) => void;
}

/** The unfinished runs that a full run is about to cancel. */
export function ReplacedRuns({ runs, cancels, onChange }: Props) {
  if (runs.length === 0) return null;
  const them = runs.length > 1 ? "them" : "it";
  const outcome = cancels
    ? "Open questions are withdrawn. What was paid for is kept."
    : "Both runs go on, so a row that is approved in both is acted on twice.";
  return (
    <Alert color="yellow" p="sm">
      <Stack gap="xs">
        {runs.map(({ id, number, status, questions }) => (
          <Text key={id} size="sm">
            <Anchor component={Link} to={`/runs/${id}`} inherit c="inherit" underline="always">
              Run {number}
            </Anchor>{" "}
            is still {status}
            {questions > 0 && `, with ${formatPlural(questions, "open question")}`}.
          </Text>
        ))}
        {onChange && (
          <Checkbox
            label={`Cancel ${them}`}
            checked={cancels}
            onChange={({ target }) => onChange(target.checked)}
          />
        )}
        <Text size="sm">
          {!onChange && `This run cancels ${them}. `}
          {outcome}
        </Text>
      </Stack>
    </Alert>
  );
}
