import { Anchor, Group, Title } from "@mantine/core";
import { Link } from "react-router";
import { RunsTable } from "../run/list/RunsTable";
import { useRuns } from "../run/list/useRuns";
import { ErrorNotice } from "../ui/ErrorNotice";
import { useWorkspace } from "./useWorkspace";

export function RecentRuns() {
  const { data, error, refetch } = useRuns({ workspace: useWorkspace().id, limit: 5 });
  if (!error && !data?.count) return null;
  return (
    <>
      <Group justify="space-between" mt="md">
        <Title order={2}>Recent runs</Title>
        <Anchor component={Link} to="/runs" size="sm">
          See all runs
        </Anchor>
      </Group>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {data && <RunsTable runs={data.results} showFlow />}
    </>
  );
}
