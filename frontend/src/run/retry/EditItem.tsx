import { Button, Group, Paper, Stack, Text } from "@mantine/core";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Pencil, RotateCw } from "lucide-react";
import { lazy, useState } from "react";
import { getEdit, saveEdit } from "../../api/retries";
import type { Iteration, Run } from "../../api/types";
import { notifyError } from "../../ui/notifyError";
import { OnDemand } from "../../ui/OnDemand";
import { formatPath } from "../view";
import { cellsOf } from "./cells";
import { canRetry, RetryButton } from "./RetryButton";

const EditItemDialog = lazy(() => import("./EditItemDialog"));

function ChangedCells({ was, now }: { was: unknown; now: unknown }) {
  const before = new Map(cellsOf(was).map(({ name, text }) => [name, text]));
  return cellsOf(now)
    .filter(({ name, text }) => before.get(name) !== text)
    .map(({ name, text }) => (
      <Text key={name} size="sm" lineClamp={3} style={{ overflowWrap: "anywhere" }}>
        <Text span inherit c="dimmed">
          {name !== null && `${name}: `}
        </Text>
        {text || "(empty)"}
      </Text>
    ));
}

/** Lets an editor mend an item's cells for the run's retries, or says why this list's cannot be. */
export function EditItem({
  run,
  row,
}: {
  run: Run;
  row: Pick<Iteration, "loop" | "iteration" | "item" | "status">;
}) {
  const place = { loop: row.loop, index: row.iteration[0] ?? 0 };
  const queryKey = ["item edit", run.id, place];
  const queryClient = useQueryClient();
  const [isOpen, setOpen] = useState(false);
  const { data } = useQuery({
    queryKey,
    queryFn: () => getEdit(run.id, place),
    enabled: run.can_edit,
    gcTime: 0,
  });
  const save = async (item: unknown) =>
    queryClient.setQueryData(queryKey, await saveEdit(run.id, place, item));
  const undo = useMutation({ mutationFn: () => save(row.item), onError: notifyError });
  if (!data) return null;
  if (data.obstacle) {
    return (
      row.status === "failed" && (
        <Text size="xs" c="dimmed">
          {data.obstacle}
        </Text>
      )
    );
  }
  const edit = (
    <Button
      size="compact-sm"
      variant="default"
      leftSection={<Pencil size={13} />}
      onClick={() => setOpen(true)}
    >
      Edit cells
    </Button>
  );
  return (
    <Paper
      withBorder={data.edited}
      p={data.edited ? "xs" : 0}
      bg={data.edited ? "var(--app-sunken)" : undefined}
    >
      <Stack gap={6}>
        {data.edited && (
          <div role="status">
            <Text size="sm" fw={600}>
              Edited for the next retry
            </Text>
            <ChangedCells was={row.item} now={data.item} />
          </div>
        )}
        <Group gap={6}>
          {edit}
          {data.edited && (
            <Button
              size="compact-sm"
              variant="default"
              loading={undo.isPending}
              onClick={() => undo.mutate()}
            >
              Undo
            </Button>
          )}
          {data.edited && canRetry(run) && (
            <RetryButton run={run} size="compact-sm" leftSection={<RotateCw size={13} />}>
              Retry now
            </RetryButton>
          )}
        </Group>
      </Stack>
      {isOpen && (
        <OnDemand>
          <EditItemDialog
            title={`Edit item ${formatPath(row.iteration)}`}
            item={data.edited ? data.item : row.item}
            onSave={save}
            onClose={() => setOpen(false)}
          />
        </OnDemand>
      )}
    </Paper>
  );
}
