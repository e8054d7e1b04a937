import { Checkbox, Group, Loader } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import { type Caps, previewRetry, retryRun } from "../../api/runs";
import type { Run } from "../../api/types";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { useFlow } from "../useFlow";
import { ActionDialog } from "./ActionDialog";
import { CapFields } from "./CapFields";
import { RetryPreview } from "./RetryPreview";

export function retryLabel(run: Run): string {
  return run.trial ? "Run the rest" : "Retry";
}

export function RetryDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const navigate = useNavigate();
  const flow = useFlow(run.flow);
  const [choice, setChoice] = useState<boolean>();
  const [caps, setCaps] = useState<Caps>({});
  // Someone who edited the flow since most likely did it for this retry.
  const edited = flow.data !== undefined && Date.parse(flow.data.updated_at) > Date.parse(run.created_at);
  const draft = choice ?? edited;
  const preview = useQuery({
    queryKey: ["retry-preview", run.id, draft],
    queryFn: () => previewRetry(run.id, { draft }),
    enabled: !flow.isPending,
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  const retry = useMutation({
    mutationFn: () => retryRun(run.id, { draft, ...caps }),
    onSuccess: ({ id }) => navigate(`/runs/${id}`),
  });
  return (
    <ActionDialog
      title={run.trial ? "Run the rest of the list" : "Retry what failed or changed"}
      confirm={retryLabel(run)}
      disabled={!preview.isSuccess}
      mutation={retry}
      onClose={onClose}
    >
      <Checkbox
        label="Use the current draft"
        description={`With your latest edits and attached files, in place of version ${run.version}.`}
        checked={draft}
        onChange={(event) => setChoice(event.target.checked)}
      />
      {preview.isPending && (
        <Group role="status" h={92} gap="xs" justify="center" fz="sm" c="dimmed">
          <Loader size="xs" />
          Working out what can be reused…
        </Group>
      )}
      {preview.isError && <ErrorNotice error={preview.error} onRetry={preview.refetch} />}
      {preview.isSuccess && <RetryPreview preview={preview.data} outline={run.outline} />}
      <CapFields caps={caps} onChange={setCaps} placeholder="None" />
    </ActionDialog>
  );
}
