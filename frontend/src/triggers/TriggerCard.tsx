import { Alert, Anchor, Badge, Box, Button, Group, Stack, Switch, Text } from "@mantine/core";
import { ExternalLink } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { writeJson } from "../api/json";
import { deleteTrigger, type FlowInput, replaceAddress, type Trigger, updateTrigger } from "../api/triggers";
import { useAction } from "../api/useAction";
import { describeNewRows } from "../execution/progress";
import { ResourceCard } from "../resources/ResourceCard";
import { ShareButton } from "../sharing/ShareButton";
import { ActionDialog } from "../ui/ActionDialog";
import { CopyField } from "../ui/CopyField";
import { notifyError } from "../ui/ErrorNotice";
import { StatusBadge, statusOf } from "../ui/StatusBadge";
import { TimeAgo } from "../ui/TimeAgo";
import { describeTrigger, KINDS, nameOf } from "./describe";

const SAMPLES: Record<string, unknown> = { number: 1, boolean: true, list: ["a", "b"], object: {} };

function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** A call of the webhook, with a sample for each input that the caller has to give. */
function sampleCommand(url: string, inputs: FlowInput[], given: object): string {
  const needed = inputs.filter(({ name, has_default }) => !has_default && !Object.hasOwn(given, name));
  const body = Object.fromEntries(needed.map(({ name, type }) => [name, SAMPLES[type] ?? "hello"]));
  return `curl ${quoted(`${url}?wait=30`)} \\\n  -H 'Content-Type: application/json' \\\n  -d ${quoted(writeJson(body))}`;
}

interface Props {
  flow: { name: string; workspace: number };
  trigger: Trigger;
  inputs: FlowInput[];
  /** A webhook's address, if it was made on this visit. */
  url?: string;
  /** Absent for someone who may only look. */
  editing?: { onEdit: () => void; onAddress: (trigger: Trigger) => void };
}

function LastRun({ run }: { run: Trigger["last_run"] }) {
  if (!run)
    return (
      <Text size="sm" c="dimmed">
        It has started no run yet.
      </Text>
    );
  const counts = describeNewRows(run);
  return (
    <Group gap="4px 10px">
      <Anchor component={Link} to={`/runs/${run.id}`} size="sm">
        Run {run.number}
      </Anchor>
      <StatusBadge status={statusOf(run)} />
      {counts && <Text size="sm">{counts}</Text>}
      <Text size="sm" c="dimmed">
        <TimeAgo time={run.created_at} />
        {run.started_by && `, by ${run.started_by}`}
      </Text>
      {run.status === "failed" && (
        <Text size="sm" c="dimmed" w="100%" lineClamp={2} style={{ overflowWrap: "anywhere" }}>
          {run.error}
        </Text>
      )}
    </Group>
  );
}

function FormLink({ id }: { id: string }) {
  const path = `/forms/${id}`;
  return (
    <Group gap="xs" align="end">
      <Box flex="1 1 16rem">
        <CopyField label="Link" value={location.origin + path} />
      </Box>
      <Button component={Link} to={path} variant="default" leftSection={<ExternalLink size={15} />}>
        Open
      </Button>
    </Group>
  );
}

export function TriggerCard({ flow, trigger, inputs, url, editing }: Props) {
  const { id, kind, enabled, fault, closed } = trigger;
  const [name, { Icon, color, occasion }] = [nameOf(trigger, flow.name), KINDS[kind]];
  const [dialog, setDialog] = useState<"delete" | "replace">();
  const close = () => setDialog(undefined);
  const toggle = useAction({
    mutationFn: () => updateTrigger(id, { enabled: !enabled }),
    onError: notifyError,
  });
  const remove = useAction({ mutationFn: () => deleteTrigger(id) });
  const replace = useAction({ mutationFn: () => replaceAddress(id), onSuccess: editing?.onAddress });
  return (
    <ResourceCard
      name={name}
      icon={Icon}
      color={color}
      tag={!enabled && !editing && <Badge color="gray">Off</Badge>}
      facts={[describeTrigger(trigger)]}
      onEdit={editing?.onEdit}
      onDelete={editing && (() => setDialog("delete"))}
      action={
        editing && (
          <>
            <Switch
              label={enabled ? "On" : "Off"}
              checked={enabled}
              onChange={() => toggle.isPending || toggle.mutate()}
              mr={4}
            />
            {kind === "form" && <ShareButton workspace={flow.workspace} form={id} size="xs" />}
            {kind === "webhook" && (
              <Button variant="default" size="xs" onClick={() => setDialog("replace")}>
                New address
              </Button>
            )}
          </>
        )
      }
    >
      {kind === "form" && editing && <FormLink id={id} />}
      {url && (
        <Stack gap="xs">
          <Text size="sm">
            <b>Copy the address now: it is not shown again.</b> Whoever has it can run the flow and read the
            results.
          </Text>
          <CopyField label="Address" value={url} />
          <CopyField label="Sample command" value={sampleCommand(url, inputs, trigger.inputs)} />
        </Stack>
      )}
      {closed && (
        <Alert color="orange" p="xs" style={{ overflowWrap: "anywhere" }}>
          This form is closed. {closed}
        </Alert>
      )}
      {fault && !closed && (
        <Alert
          color={trigger.last_run?.waiting_for === "provider" ? "gray" : "orange"}
          p="xs"
          style={{ overflowWrap: "anywhere" }}
        >
          The last {occasion} started no run. {fault}
        </Alert>
      )}
      <LastRun run={trigger.last_run} />
      {dialog === "delete" && (
        <ActionDialog
          title={`Delete “${name}”?`}
          confirm="Delete"
          destructive
          mutation={remove}
          onClose={close}
        >
          <Text size="sm">
            It starts no more runs. Those that it has started go on, and are kept.
            {kind === "form" &&
              " Runners can no longer open theirs, as they still can if you only switch it off."}
            {trigger.reuse && " For a trigger made in its place, every row is new."}
          </Text>
        </ActionDialog>
      )}
      {dialog === "replace" && (
        <ActionDialog
          title="Replace the address?"
          confirm="Replace"
          destructive
          mutation={replace}
          onClose={close}
        >
          <Text size="sm">
            The present address stops working at once. Give the new one to all who call it.
          </Text>
        </ActionDialog>
      )}
    </ResourceCard>
  );
}
