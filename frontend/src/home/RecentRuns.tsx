import { Title } from "@mantine/core";
import { RunsTable } from "../run/list/RunsTable";
import { useRuns } from "../run/list/useRuns";
import { ErrorNotice } from "../ui/ErrorNotice";

export function RecentRuns() {
  const { data, error, refetch } = useRuns({ limit: 6 });
  if (!error && !data?.count) return null;
  return (
    <>
      <Title order={2} mt="md">
        Recent runs
      </Title>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {data && <RunsTable runs={data.results} showFlow />}
    </>
  );
}
