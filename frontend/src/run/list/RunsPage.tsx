import { useParams } from "react-router";
import { useFlow } from "../../api/flows";
import { ShareButton } from "../../sharing/ShareButton";
import { UnloadedPage } from "../../shell/ErrorPages";
import { Page, usePageTitle } from "../../shell/Page";
import { RunList } from "./RunList";

export function RunsPage() {
  usePageTitle("Runs");
  return (
    <Page section="runs">
      <RunList />
    </Page>
  );
}

export function FlowRunsPage() {
  const { flowId = "" } = useParams();
  const flow = useFlow(flowId);
  usePageTitle("Runs", flow.data?.name);
  if (!flow.data) return <UnloadedPage error={flow.error} onRetry={flow.refetch} />;
  return (
    <Page
      flow={{ id: flowId, tab: "runs" }}
      title={flow.data.name}
      share={<ShareButton workspace={flow.data.workspace} flow={flowId} />}
    >
      <RunList flow={flowId} />
    </Page>
  );
}
