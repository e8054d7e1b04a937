import { type NodeProps, NodeResizeControl } from "@xyflow/react";
import { memo } from "react";
import { SMALLEST_NOTE, updateNote } from "../document/notes";
import { useDiagram, useEditorState } from "../state/editor";
import { focusNode } from "./elements";
import classes from "./nodes.module.css";
import { drawsAlike, type NoteView } from "./nodeViews";

const LONGEST_NOTE = 5000;

function focusAtEnd(field: HTMLTextAreaElement | null): void {
  field?.focus({ preventScroll: true });
  field?.setSelectionRange(field.value.length, field.value.length);
}

export const NoteCard = memo(function NoteCard({ id, data, selected }: NodeProps<NoteView>) {
  const { store, canEdit } = useDiagram();
  const isWriting = useEditorState((state) => state.writing === id);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Enter on the selected note does the same
    <div
      className={classes.note}
      data-selected={selected || undefined}
      onDoubleClick={() => canEdit && store.write(id)}
    >
      {isWriting ? (
        <textarea
          ref={focusAtEnd}
          className="nodrag nowheel nokey"
          aria-label="Note"
          placeholder="Write a note"
          maxLength={LONGEST_NOTE}
          defaultValue={data.text}
          onChange={({ target }) =>
            store.edit((flow) => updateNote(flow, id, { text: target.value }), { typing: `${id}/text` })
          }
          onBlur={() => store.write(undefined)}
          onKeyDown={({ key }) => key === "Escape" && focusNode(id)}
        />
      ) : (
        <p data-empty={!data.text || undefined}>{data.text || (canEdit && "Double-click to write")}</p>
      )}
      {canEdit && (
        <NodeResizeControl
          className={classes.resizer}
          minWidth={SMALLEST_NOTE.width}
          minHeight={SMALLEST_NOTE.height}
          autoScale={false}
        />
      )}
    </div>
  );
}, drawsAlike);
