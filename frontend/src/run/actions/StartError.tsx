import { Anchor, Stack } from "@mantine/core";
import { Link } from "react-router";
import { ApiError } from "../../api/client";
import { ErrorNotice } from "../../ui/ErrorNotice";

/** Why a run did not start, with the way to the run that is doing its work already, if that is why. */
export function StartError({ error, onRetry }: { error: Error; onRetry?: () => void }) {
  const other = error instanceof ApiError ? error.body.run : undefined;
  return (
    <Stack gap={6}>
      <ErrorNotice error={error} onRetry={onRetry} />
      {other && (
        <Anchor component={Link} to={`/runs/${other}`} size="sm" underline="always" w="fit-content">
          Open that run
        </Anchor>
      )}
    </Stack>
  );
}
