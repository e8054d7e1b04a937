import { withKey } from "../api/json";
import { ShareButton } from "../sharing/ShareButton";
import { usePageTitle } from "../shell/Page";
import { TopBar } from "../shell/TopBar";
import classes from "./EditorPage.module.css";
import { RunButtons } from "./running/RunButtons";
import { FlowMenu } from "./saving/FlowMenu";
import { PublishButton } from "./saving/PublishButton";
import { SaveStatus } from "./saving/SaveStatus";
import { useEditor, useEditorState } from "./state/editor";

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

export function EditorBar({ workspace }: { workspace: number }) {
  const { flowId, canEdit } = useEditor();
  return (
    <TopBar
      flow={{ id: flowId, tab: "build" }}
      title={
        <>
          <FlowName />
          <SaveStatus />
        </>
      }
      share={<ShareButton workspace={workspace} flow={flowId} />}
      actions={
        <>
          <FlowMenu />
          {canEdit && <PublishButton />}
          {canEdit && <RunButtons />}
        </>
      }
    />
  );
}
