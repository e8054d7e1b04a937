import { Box, Button, Group, Paper, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { getRun } from "../api/runs";
import type { Run, WholeRun } from "../api/types";
import { hasEnded } from "../execution/progress";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { Section } from "../ui/Section";
import { Value } from "../values/Value";
import { SavedFiles } from "./download/SavedFiles";
import { StepCards } from "./drawer/StepCard";

function Output({ run }: { run: WholeRun }) {
  if (run.output === null && !run.output_url) {
    return (
      <Text size="sm" c="dimmed">
        {hasEnded(run.status) ? "This run gave no output." : "The output appears when the run ends."}
      </Text>
    );
  }
  return (
    <Group justify="space-between" align="start" wrap="nowrap">
      {run.output_url ? (
        <Text size="sm">The output is too large to show here.</Text>
      ) : (
        <Box flex={1} miw={0}>
          <Value value={run.output} />
        </Box>
      )}
      <Button
        component="a"
        href={`/api/runs/${run.id}/output/`}
        download={`run-${run.number}-output.json`}
        variant="default"
        size="xs"
        flex="none"
        leftSection={<Download size={14} />}
      >
        Download JSON
      </Button>
    </Group>
  );
}

/** Everything outside the loops: the output, the saved files and the top-level steps. */
export function RunOutput({ run }: { run: Run }) {
  const whole = useQuery({
    queryKey: ["whole-run", run.id, run.status],
    queryFn: () => getRun(run.id),
    gcTime: 0,
  });
  return (
    <Stack px="md" pb="xl" gap="lg" maw={900}>
      <Section title="Output">
        <Paper withBorder p={10}>
          {whole.isPending && <Loading />}
          {whole.isLoadingError && <ErrorNotice error={whole.error} onRetry={whole.refetch} />}
          {whole.data && <Output run={whole.data} />}
        </Paper>
      </Section>
      <SavedFiles run={run} />
      <Section title="Steps">
        <StepCards run={run} loop={null} path={[]} steps={run.steps} ended={hasEnded(run.status)} />
      </Section>
    </Stack>
  );
}
