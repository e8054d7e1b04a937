import { ActionIcon, Menu } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { Copy, Download, Ellipsis, List, Trash2 } from "lucide-react";
import { Link } from "react-router";
import { duplicateFlow, getFlow } from "../api/flows";
import type { FlowSummary } from "../api/types";
import { useAction } from "../api/useAction";
import { exportFlow } from "../flows/flowFiles";
import { useWorkspace } from "../shell/workspaces";
import { notifyError } from "../ui/ErrorNotice";

export function FlowRowMenu({ flow, onDelete }: { flow: FlowSummary; onDelete: () => void }) {
  const { id, name } = flow;
  const { canEdit } = useWorkspace();
  const download = () => getFlow(id).then(({ document }) => exportFlow(document, name), notifyError);
  const duplicate = useAction({
    mutationFn: () => duplicateFlow(id),
    onSuccess: (copy) => notifications.show({ message: `Made “${copy.name}”.` }),
    onError: notifyError,
  });
  return (
    <Menu>
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" display="flex" aria-label={`Actions for ${name}`}>
          <Ellipsis size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item component={Link} to={`/flows/${id}/runs`} leftSection={<List size={15} />}>
          See its runs
        </Menu.Item>
        {canEdit && (
          <Menu.Item leftSection={<Copy size={15} />} onClick={() => duplicate.mutate()}>
            Duplicate
          </Menu.Item>
        )}
        <Menu.Item leftSection={<Download size={15} />} onClick={download}>
          Export as JSON
        </Menu.Item>
        {canEdit && (
          <>
            <Menu.Divider />
            <Menu.Item c="var(--app-danger)" leftSection={<Trash2 size={15} />} onClick={onDelete}>
              Delete
            </Menu.Item>
          </>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
