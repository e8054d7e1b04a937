import { Button, Paper, Title } from "@mantine/core";
import { Play } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "react-router";
import { UnloadedPage } from "../../shell/ErrorPages";
import { Page } from "../../shell/Page";
import { usePageTitle } from "../../shell/pageTitle";
import { EmptyState } from "../../ui/EmptyState";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { Loading } from "../../ui/Loading";
import { Pager } from "../../ui/Pager";
import { useFlow } from "../useFlow";
import { RunsTable } from "./RunsTable";
import { useRuns } from "./useRuns";

const PAGE_SIZE = 25;

export function RunsPage() {
  const { flowId = "" } = useParams();
  const [offset, setOffset] = useState(0);
  const flow = useFlow(flowId);
  const runs = useRuns({ flow: flowId, limit: PAGE_SIZE, offset });
  usePageTitle("Runs", flow.data?.name);
  if (!flow.data) return <UnloadedPage error={flow.error} onRetry={flow.refetch} />;
  return (
    <Page flow={{ id: flowId, tab: "runs" }} title={flow.data.name}>
      <Title order={1}>Runs</Title>
      {runs.isPending && <Loading />}
      {runs.error && <ErrorNotice error={runs.error} onRetry={runs.refetch} />}
      {runs.data?.count === 0 && (
        <Paper withBorder>
          <EmptyState
            icon={Play}
            title="This flow has not run yet"
            actions={
              <Button component={Link} to={`/flows/${flowId}`}>
                Open the canvas
              </Button>
            }
          >
            Run it from the canvas. Every run is kept here, with the result of each item.
          </EmptyState>
        </Paper>
      )}
      {runs.data && runs.data.count > 0 && (
        <>
          <RunsTable runs={runs.data.results} />
          <Pager count={runs.data.count} size={PAGE_SIZE} offset={offset} onChange={setOffset} />
        </>
      )}
    </Page>
  );
}
export const FlowRunsPage = RunsPage;
