import { Paper } from "@mantine/core";
import { Value } from "../../ui/Value";

export function Failure({ error }: { error: string }) {
  return (
    <Paper p={8} c="var(--app-danger)" bg="color-mix(in srgb, var(--app-danger) 7%, transparent)">
      <Value value={error} />
    </Paper>
  );
}
