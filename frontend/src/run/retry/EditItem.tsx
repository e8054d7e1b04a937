import { Button, Group, Paper, Stack, Text } from "@mantine/core";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Pencil, RotateCw } from "lucide-react";
import { lazy, useState } from "react";
import { editCells, getEdit, undoEdit } from "../../api/runs";
import type { Iteration, Run, Schemas } from "../../api/types";
import { useAction } from "../../api/useAction";
import { canRetry } from "../../execution/progress";
import { partKey } from "../../execution/queries";
import { formatPath } from "../../execution/view";
import { notifyError } from "../../ui/ErrorNotice";
import { OnDemand } from "../../ui/OnDemand";
import { RetryButton } from "./RetryButton";

const EditItemDialog = lazy(() => import("./EditItemDialog"));

function ChangedCells({ cells }: { cells: Schemas["Cell"][] }) {
  return cells
    .filter(({ edited }) => edited)
    .map(({ name, text }) => (
      <Text key={name} size="sm" lineClamp={3} style={{ overflowWrap: "anywhere" }}>
        <Text span inherit c="dimmed">
          {name !== null && `${name}: `}
        </Text>
        {text || "(empty)"}
      </Text>
    ));
}

/** Lets an editor fix an item's cells for the run's retries, or says why this list's cannot be. */
export function EditItem({ run, row }: { run: Run; row: Pick<Iteration, "loop" | "iteration" | "status"> }) {
  const place = { loop: row.loop, index: row.iteration[0] ?? 0 };
  const queryKey = ["item edit", run.id, place];
  const queryClient = useQueryClient();
  const [isOpen, setOpen] = useState(false);
  const { data } = useQuery({ queryKey, queryFn: () => getEdit(run.id, place), gcTime: 0 });
  function show(saved: Schemas["ItemEdit"]): void {
    queryClient.setQueryData(queryKey, saved);
    queryClient.invalidateQueries({ queryKey: partKey(run.id, "rows") });
    queryClient.invalidateQueries({ queryKey: ["failed calls", run.id] });
  }
  const undo = useAction({
    mutationFn: () => undoEdit(run.id, place),
    onSuccess: show,
    onError: notifyError,
  });
  if (!data) return null;
  if (data.obstacle) {
    return (
      run.can_edit &&
      row.status === "failed" && (
        <Stack gap={6} align="flex-start">
          <Text size="xs" c="dimmed">
            {data.obstacle}
          </Text>
          {data.fetched_by.length > 0 && canRetry(run) && (
            <RetryButton
              run={run}
              fresh={data.fetched_by}
              size="compact-sm"
              variant="default"
              leftSection={<RotateCw size={13} />}
            >
              Fetch again and retry
            </RetryButton>
          )}
        </Stack>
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
        {data.earlier.length > 0 && (
          <Text size="xs" c="dimmed">
            Edited by hand before this run: {data.earlier.join(", ")}
          </Text>
        )}
        {data.edited && (
          <div role="status">
            <Text size="sm" fw={600}>
              Edited for the next retry
            </Text>
            <ChangedCells cells={data.cells} />
          </div>
        )}
        {run.can_edit && (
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
        )}
      </Stack>
      {isOpen && (
        <OnDemand>
          <EditItemDialog
            title={`Edit item ${formatPath(row.iteration)}`}
            cells={data.cells}
            onSave={async (cells) => show(await editCells(run.id, place, cells))}
            onClose={() => setOpen(false)}
          />
        </OnDemand>
      )}
    </Paper>
  );
}
