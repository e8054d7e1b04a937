import { BatchDialog } from "../../execution/batch/BatchDialog";
import { inputsOf } from "../document/inputs";
import { withSavedDraft } from "../saving/draft";
import { useEditor, useEditorState, useSaveState } from "../state/editor";

export default function RowsDialog({ onClose }: { onClose: () => void }) {
  const editor = useEditor();
  const inputs = inputsOf(useEditorState((state) => state.flow));
  const revision = useSaveState(({ saved }) => saved.revision);
  return (
    <BatchDialog
      flowId={editor.flowId}
      inputs={inputs}
      draft={{ revision, whenSaved: (act) => withSavedDraft(editor, act) }}
      onClose={onClose}
    />
  );
}
