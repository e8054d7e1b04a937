import { BatchDialog } from "../../run/batch/BatchDialog";
import { inputsOf } from "../document/inputs";
import { saveFirst } from "../saving/saveFirst";
import { useEditor, useEditorState } from "../state/editor";

export default function RowsDialog({ onClose }: { onClose: () => void }) {
  const editor = useEditor();
  const inputs = inputsOf(useEditorState((state) => state.flow));
  return (
    <BatchDialog
      flowId={editor.flowId}
      inputs={inputs}
      beforeStart={() => saveFirst(editor)}
      onClose={onClose}
    />
  );
}
