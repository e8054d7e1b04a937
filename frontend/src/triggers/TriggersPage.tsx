import { Alert, Button, Group, Paper, Text, Title } from "@mantine/core";
import { Zap } from "lucide-react";
import { useState } from "react";
import { useParams } from "react-router";
import { useFlow } from "../api/flows";
import { type FlowTriggers, publishForTriggers, type Trigger, useTriggers } from "../api/triggers";
import { useAction } from "../api/useAction";
import { NotificationsPanel } from "../notifications/NotificationsPanel";
import { ShareButton } from "../sharing/ShareButton";
import { UnloadedPage } from "../shell/ErrorPages";
import { Page, usePageTitle } from "../shell/Page";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice } from "../ui/ErrorNotice";
import { KINDS } from "./describe";
import { TriggerCard } from "./TriggerCard";
import { TriggerDialog } from "./TriggerDialog";

function PublishNotice({ flowId, shown }: { flowId: string; shown: FlowTriggers }) {
  const flow = useFlow(flowId);
  const publish = useAction({
    mutationFn: () => publishForTriggers(flowId, flow.data?.revision ?? 0),
    onError: () => flow.refetch(),
  });
  if (shown.draft_is_published) return null;
  return (
    <>
      <Alert color="yellow" p="sm" role="status">
        <Group justify="space-between">
          <Text size="sm">
            {shown.published_version === null
              ? "Publish the flow first. Your later edits then change nothing until you publish again."
              : `The draft has edits that version ${shown.published_version} lacks.`}
          </Text>
          <Button size="xs" variant="default" loading={publish.isPending} onClick={() => publish.mutate()}>
            Publish
          </Button>
        </Group>
      </Alert>
      {publish.error && <ErrorNotice error={publish.error} />}
    </>
  );
}

export function TriggersPage() {
  const { flowId = "" } = useParams();
  const [flow, listed] = [useFlow(flowId), useTriggers(flowId)];
  const [dialog, setDialog] = useState<{ kind: Trigger["kind"]; stored?: Trigger }>();
  const [addresses, setAddresses] = useState<Record<string, string>>({});
  usePageTitle("Triggers", flow.data?.name);
  if (!flow.data || !listed.data) {
    const waited = flow.data ? listed : flow;
    return <UnloadedPage error={waited.error} onRetry={waited.refetch} />;
  }

  const { triggers, inputs, published_version } = listed.data;
  const { name, can_edit } = flow.data;
  function keepAddress({ id, url }: Trigger) {
    if (url) setAddresses((before) => ({ ...before, [id]: url }));
    setDialog(undefined);
  }
  const add = can_edit && (
    <Group gap="xs">
      {Object.entries(KINDS).map(([kind, { Icon }]) => (
        <Button
          key={kind}
          variant="default"
          disabled={published_version === null}
          leftSection={<Icon size={15} />}
          onClick={() => setDialog({ kind: kind as Trigger["kind"] })}
        >
          Add {kind}
        </Button>
      ))}
    </Group>
  );

  return (
    <Page
      flow={{ id: flowId, tab: "triggers" }}
      title={name}
      share={<ShareButton workspace={flow.data.workspace} flow={flowId} />}
    >
      <Group justify="space-between" align="start">
        <div>
          <Title order={1}>Triggers</Title>
          <Text c="dimmed" size="sm" mt={4}>
            They run the published version
            {published_version !== null && `, which is version ${published_version}`}.
          </Text>
        </div>
        {triggers.length > 0 && add}
      </Group>
      {can_edit && <PublishNotice flowId={flowId} shown={listed.data} />}
      {listed.error && <ErrorNotice error={listed.error} onRetry={listed.refetch} />}
      {triggers.length === 0 && (
        <Paper withBorder>
          <EmptyState icon={Zap} title="This flow runs only by hand" actions={add}>
            A form lets a colleague run it on their own file. A schedule starts it at set times, and a webhook
            lets another program start it.
          </EmptyState>
        </Paper>
      )}
      {triggers.map((trigger) => (
        <TriggerCard
          key={trigger.id}
          flow={flow.data}
          trigger={trigger}
          inputs={inputs}
          url={addresses[trigger.id]}
          editing={
            can_edit
              ? { onEdit: () => setDialog({ kind: trigger.kind, stored: trigger }), onAddress: keepAddress }
              : undefined
          }
        />
      ))}
      {can_edit && <NotificationsPanel flowId={flowId} />}
      {dialog && (
        <TriggerDialog
          {...dialog}
          flow={flow.data}
          published={listed.data}
          onSaved={keepAddress}
          onClose={() => setDialog(undefined)}
        />
      )}
    </Page>
  );
}
