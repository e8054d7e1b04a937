import { ActionIcon, Menu } from "@mantine/core";
import { Copy, Download, Ellipsis, History, Trash2, Upload } from "lucide-react";
import { lazy, useState } from "react";
import { useNavigate } from "react-router";
import { duplicateFlow } from "../../api/flows";
import { useAction } from "../../api/useAction";
import { useDeletion } from "../../flows/useDeletion";
import { useImport } from "../../flows/useImport";
import { notifyError } from "../../ui/ErrorNotice";
import { OnDemand } from "../../ui/OnDemand";
import { notify } from "../notify";
import { useEditor, useSaveState } from "../state/editor";
import { writtenDraft } from "../state/store";
import { exportDraft, saveFirst } from "./draft";

const VersionsDialog = lazy(() => import("./versions/VersionsDialog"));

export function FlowMenu() {
  const editor = useEditor();
  const { flowId, store, saver, canEdit } = editor;
  const navigate = useNavigate();
  const [showsVersions, setShowsVersions] = useState(false);
  const importing = useImport(useSaveState((state) => state.saved.workspace));
  const deletion = useDeletion(() => navigate("/"));

  const duplicate = useAction({
    async mutationFn() {
      const copy = await duplicateFlow(flowId, writtenDraft(store.state.getState()));
      await navigate(`/flows/${copy.id}`);
      notify({ message: `You are now editing “${copy.name}”.` });
    },
    onError: notifyError,
  });

  async function remove() {
    await saveFirst(editor);
    deletion.remove(saver.state.getState().saved);
  }

  return (
    <>
      <Menu>
        <Menu.Target>
          <ActionIcon variant="default" size={32} aria-label="Flow menu">
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item leftSection={<History size={15} />} onClick={() => setShowsVersions(true)}>
            Versions
          </Menu.Item>
          <Menu.Item leftSection={<Download size={15} />} onClick={() => exportDraft(editor)}>
            Export as JSON
          </Menu.Item>
          {canEdit && (
            <>
              <Menu.Item leftSection={<Upload size={15} />} onClick={importing.choose}>
                Import as a new flow
              </Menu.Item>
              <Menu.Item leftSection={<Copy size={15} />} onClick={() => duplicate.mutate()}>
                Duplicate
              </Menu.Item>
              <Menu.Divider />
              <Menu.Item
                c="var(--app-danger)"
                leftSection={<Trash2 size={15} />}
                onClick={() => remove().catch(notifyError)}
              >
                Delete
              </Menu.Item>
            </>
          )}
        </Menu.Dropdown>
      </Menu>
      {importing.parts}
      {deletion.question}
      {showsVersions && (
        <OnDemand>
          <VersionsDialog onClose={() => setShowsVersions(false)} />
        </OnDemand>
      )}
    </>
  );
}
