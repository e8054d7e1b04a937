import { Stack } from "@mantine/core";
import { Workflow } from "lucide-react";
import { useState } from "react";
import type { Run } from "../../api/types";
import { EmptyState } from "../../ui/EmptyState";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { Loading } from "../../ui/Loading";
import { Pager } from "../../ui/Pager";
import { RunsTable } from "./RunsTable";
import { useRuns } from "./useRuns";

const PAGE_SIZE = 25;

export function ChildRuns({ run }: { run: Run }) {
  const [offset, setOffset] = useState(0);
  const { data, error, isPending, refetch } = useRuns({ parent: run.id, limit: PAGE_SIZE, offset });
  return (
    <Stack px="md" pb="xl">
      {isPending && <Loading />}
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {data?.count === 0 && (
        <EmptyState icon={Workflow} title="No child runs">
          Each run that a “Run a flow” step starts is listed here. A result that was reused needs none.
        </EmptyState>
      )}
      {data && data.count > 0 && (
        <>
          <RunsTable runs={data.results} showFlow />
          <Pager count={data.count} size={PAGE_SIZE} offset={offset} onChange={setOffset} />
        </>
      )}
    </Stack>
  );
}
