import { Anchor, Button, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { listSteps } from "../../api/runs";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { StepOutput } from "./StepOutput";

interface Props {
  runId: string;
  node: string;
  kind: string;
  url: string;
}

/** A top-level step's output that is too large to come with the run. */
export function LargeOutput({ runId, node, kind, url }: Props) {
  const [wanted, setWanted] = useState(false);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["step", runId, node],
    queryFn: async () => (await listSteps(runId, { node })).results[0],
    enabled: wanted,
    gcTime: 0,
  });
  return (
    <Stack gap={6} align="start">
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {data && !data.output_url && <StepOutput kind={kind} output={data.output} />}
      {data?.output_url && <Text size="sm">The output is over 1 MB, which is too large to show here.</Text>}
      {!data && (
        <Button variant="default" size="xs" loading={isFetching} onClick={() => setWanted(true)}>
          Show its large output
        </Button>
      )}
      <Anchor size="xs" href={url} download={`${node}.json`} underline="always">
        Download it as JSON
      </Anchor>
    </Stack>
  );
}
