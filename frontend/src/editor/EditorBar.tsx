import { ActionIcon, Button, Tooltip } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { publishFlow } from "../api/flows";
import { usePageTitle } from "../shell/pageTitle";
import { TopBar } from "../shell/TopBar";
import { notifyError } from "../ui/notifyError";
import { type FlowDocument, withKey } from "./document/model";
import classes from "./EditorPage.module.css";
import { notify } from "./notify";
import { RunButtons } from "./running/RunButtons";
import { SaveStatus } from "./saving/SaveStatus";
import { saveFirst } from "./saving/saveFirst";
import { useEditor, useEditorState, useSaveState } from "./state/editor";

const UNTITLED = "Untitled flow";
const LONGEST_NAME = 200;

function FlowName() {
  const { store, canEdit } = useEditor();
  const name = useEditorState((state) => state.flow.name ?? "");
  usePageTitle(name || UNTITLED);
  return (
    <span className={classes.name} data-text={name || UNTITLED}>
      <input
        aria-label="Flow name"
        placeholder={UNTITLED}
        maxLength={LONGEST_NAME}
        readOnly={!canEdit}
        value={name}
        onChange={({ target }) =>
          store.edit((flow) => withKey(flow, "name", target.value || undefined), { typing: "name" })
        }
        onFocus={({ target }) => name === UNTITLED && target.select()}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
      />
    </span>
  );
}

function download(flow: FlowDocument) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(
    new Blob([`${JSON.stringify(flow, null, 2)}\n`], { type: "application/json" }),
  );
  link.download = `${flow.name ?? UNTITLED}.json`;
  link.click();
  URL.revokeObjectURL(link.href);
}

function PublishButton() {
  const editor = useEditor();
  const version = useSaveState((state) => state.saved.published_version);
  const publish = useMutation({
    mutationFn: () => saveFirst(editor).then(() => publishFlow(editor.flowId)),
    onError: notifyError,
    onSuccess({ published_version }) {
      editor.saver.note(() => ({ published_version }));
      notify({
        color: "green",
        message: `Published as version ${published_version}.`,
      });
    },
  });
  return (
    <Tooltip
      label={
        version === null
          ? "Keep the flow as it is now as its published version"
          : `Version ${version} is published`
      }
    >
      <Button variant="default" h={32} px="sm" loading={publish.isPending} onClick={() => publish.mutate()}>
        Publish
      </Button>
    </Tooltip>
  );
}

export function EditorBar() {
  const { flowId, store, canEdit } = useEditor();
  return (
    <TopBar
      flow={{ id: flowId, tab: "build" }}
      title={
        <>
          <FlowName />
          <SaveStatus />
        </>
      }
      actions={
        <>
          <Tooltip label="Export as JSON">
            <ActionIcon
              variant="default"
              size={32}
              aria-label="Export as JSON"
              onClick={() => download(store.state.getState().flow)}
            >
              <Download size={15} />
            </ActionIcon>
          </Tooltip>
          {canEdit && <PublishButton />}
          {canEdit && <RunButtons />}
        </>
      }
    />
  );
}
