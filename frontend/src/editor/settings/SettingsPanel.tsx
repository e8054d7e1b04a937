import { ActionIcon, CloseButton, Text, TextInput, Tooltip } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { KindIcon } from "../../ui/KindIcon";
import { type FlowNode, findNode, titleOf } from "../document/model";
import { nameRefusal } from "../document/names";
import { removalRefusal } from "../document/nodes";
import { setNodeKey } from "../document/settings";
import { ProblemList } from "../problems/ProblemList";
import { useProblems } from "../problems/useProblems";
import { useEditor, useEditorState } from "../state/editor";
import { removeStep, renameStep } from "../state/gestures";
import { ConfigForm } from "./ConfigForm";
import { Fold } from "./controls";
import { PolicyForm } from "./PolicyForm";
import classes from "./settings.module.css";
import { TypedInput } from "./TypedInput";
import { WiringForm } from "./WiringForm";

function Head({ node }: { node: FlowNode }) {
  const editor = useEditor();
  const { store, canEdit } = editor;
  const flow = useEditorState((state) => state.flow);
  const setTitle = (title: string) =>
    store.edit((current) => setNodeKey(current, node.id, "title", title || undefined), {
      typing: `${node.id}/title`,
    });
  return (
    <div className={classes.head}>
      <KindIcon kind={node.kind} size={28} />
      <TextInput
        className={classes.quiet}
        size="xs"
        styles={{ input: { fontSize: "var(--mantine-font-size-lg)", fontWeight: 600 } }}
        aria-label="Title"
        placeholder={titleOf(node)}
        readOnly={!canEdit}
        value={node.title ?? ""}
        onChange={(event) => setTitle(event.target.value)}
      />
      <div>
        {canEdit && !removalRefusal(flow, node) && (
          <Tooltip label="Delete step">
            <ActionIcon
              display="flex"
              variant="subtle"
              color="gray"
              aria-label="Delete step"
              onClick={() => removeStep(editor, node)}
            >
              <Trash2 size={16} />
            </ActionIcon>
          </Tooltip>
        )}
      </div>
      <CloseButton aria-label="Close settings" onClick={() => store.select(undefined)} />
      <Text size="xs" c="dimmed" ta="center">
        id
      </Text>
      <Tooltip label="Later steps read this step's output by its id" position="left">
        <div>
          <TypedInput
            className={`${classes.quiet} ${classes.name}`}
            size="xs"
            aria-label="Id"
            readOnly={!canEdit}
            place={{ node: node.id, field: ":id", label: "Id" }}
            text={node.id}
            read={(id) => ({ value: id, refusal: nameRefusal(flow, id) })}
            onValue={(id) => renameStep(editor, node.id, id)}
            onLeave
          />
        </div>
      </Tooltip>
    </div>
  );
}

export function SettingsPanel() {
  const { kinds, canEdit } = useEditor();
  const node = useEditorState(({ flow, selection }) => findNode(flow, selection?.node));
  // A rename ends as the next field gains the focus, so it must not replace the form.
  const formKey = useEditorState(({ selection }) => selection?.formerly ?? selection?.node);
  const problems = useProblems().filter((problem) => problem.node === node?.id);
  if (!node) return null;
  const kind = kinds.get(node.kind);
  return (
    <aside className={classes.panel} aria-label="Settings">
      <Head node={node} />
      <div key={formKey} className={classes.scroller}>
        <fieldset className={classes.form} disabled={!canEdit}>
          {kind ? (
            <ConfigForm node={node} kind={kind} />
          ) : (
            <Text size="sm">
              This server does not know the kind “{node.kind}”. The step is kept as it is.
            </Text>
          )}
          {kind && node.kind !== "start" && <PolicyForm node={node} />}
          <Fold title="Place and wires">
            <WiringForm node={node} />
          </Fold>
        </fieldset>
      </div>
      {/* Below the form, so that a problem coming or going does not move the field being typed in. */}
      {problems.length > 0 && (
        <div className={classes.problems}>
          <ProblemList problems={problems} />
        </div>
      )}
    </aside>
  );
}
