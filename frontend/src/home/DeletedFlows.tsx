import { Button, Group, Stack, Text } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { restoreFlow } from "../api/flows";
import { useAction } from "../api/useAction";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatCount } from "../ui/format";
import { Pager } from "../ui/Pager";
import { TimeAgo } from "../ui/TimeAgo";
import { PAGE_SIZE, useFlows } from "./useFlows";

/** A button that shows once there are any, and the list behind it. */
export function DeletedFlows() {
  const [isOpen, setOpen] = useState(false);
  const [offset, setOffset] = useState(0);
  const { data } = useFlows({ deleted: true, offset });
  const restore = useAction({ mutationFn: restoreFlow, onSuccess: () => setOpen(false) });
  if (!data?.count) return null;
  return (
    <>
      <Button variant="subtle" color="gray" leftSection={<Trash2 size={15} />} onClick={() => setOpen(true)}>
        Deleted ({formatCount(data.count)})
      </Button>
      {isOpen && (
        <Dialog title="Deleted flows" closeOnClickOutside onClose={() => setOpen(false)}>
          <Stack gap="sm">
            <Text size="sm" c="dimmed">
              A flow comes back with its files, versions and runs.
            </Text>
            {data.results.map(({ id, name, deleted_at }) => (
              <Group key={id} wrap="nowrap">
                <Stack gap={0} flex={1} miw={0}>
                  <Text fw={600} truncate>
                    {name}
                  </Text>
                  <Text size="xs" c="dimmed">
                    Deleted {deleted_at && <TimeAgo time={deleted_at} />}
                  </Text>
                </Stack>

                <Button
                  size="xs"
                  variant="default"
                  aria-label={`Restore ${name}`}
                  loading={restore.isPending && restore.variables === id}
                  onClick={() => restore.mutate(id)}
                >
                  Restore
                </Button>
              </Group>
            ))}
            {restore.error && <ErrorNotice error={restore.error} />}
            <Pager count={data.count} size={PAGE_SIZE} offset={offset} onChange={setOffset} />
          </Stack>
        </Dialog>
      )}
    </>
  );
}
