import { CloseButton, Tooltip } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { IconButton } from "../../ui/IconButton";
import { KindIcon } from "../../ui/KindIcon";
import { type FlowNode, titleOf } from "../document/model";
import { removalRefusal } from "../document/nodes";
import { nodeRefusal } from "../document/renaming";
import { setNodeKey } from "../document/settings";
import { useTypedText } from "../forms/typedText";
import { useEditor, useEditorState } from "../state/editor";
import { remove } from "../state/gestures";
import { renameStep } from "../state/renames";
import classes from "./Head.module.css";
import { useItemColumns } from "./useScope";

function IdInput({ node }: { node: FlowNode }) {
  const editor = useEditor();
  const flow = useEditorState((state) => state.flow);
  const columns = useItemColumns(node.id);
  // What is wrong with it is said in the list of problems, where there is room.
  const { error, ...typed } = useTypedText({
    place: { node: node.id, field: ":id", label: "Id" },
    text: node.id,
    read: (id) => ({ value: id, refusal: nodeRefusal(flow, editor.kinds, node.id, id, columns) }),
    onValue: (id) => renameStep(editor, node.id, id, columns),
    onLeave: true,
  });
  return (
    <Tooltip label="Later steps read this step's output by this id. Renaming it renames it there too">
      <input
        {...typed}
        className={classes.id}
        style={{ width: `calc(${typed.value.length}ch + 16px)` }}
        aria-label="Id"
        aria-invalid={error !== undefined}
        autoComplete="off"
        spellCheck={false}
        readOnly={!editor.canEdit}
        onKeyDown={(event) => event.key === "Enter" && typed.onBlur()}
      />
    </Tooltip>
  );
}

export function Head({ node }: { node: FlowNode }) {
  const editor = useEditor();
  const { store, canEdit } = editor;
  const canRemove = useEditorState(({ flow }) => canEdit && !removalRefusal(flow, node));
  const setTitle = (title: string) =>
    store.edit((current) => setNodeKey(current, node.id, "title", title || undefined), {
      typing: `${node.id}/title`,
    });
  return (
    <div className={classes.head}>
      <KindIcon kind={node.kind} size={26} />
      <span className={classes.names}>
        <span className={classes.title} data-text={titleOf(node)}>
          <input
            aria-label="Title"
            placeholder={titleOf(node)}
            readOnly={!canEdit}
            value={node.title ?? ""}
            onChange={(event) => setTitle(event.target.value)}
          />
        </span>
        <IdInput node={node} />
      </span>
      <span className={classes.actions}>
        {canRemove && (
          <IconButton label="Delete step" Icon={Trash2} onClick={() => remove(editor, [node.id])} />
        )}
        <CloseButton aria-label="Close settings" onClick={() => store.select(undefined)} />
      </span>
    </div>
  );
}
