import { VisuallyHidden } from "@mantine/core";
import { ProblemsButton } from "../problems/ProblemsButton";
import { useProblems } from "../problems/useProblems";
import { useEditor, useEditorState, useSaveState } from "../state/editor";
import classes from "./Canvas.module.css";
import { Surface } from "./Surface";
import { useLinkedStep } from "./useLinkedStep";

export function Canvas() {
  const { canEdit } = useEditor();
  const attached = useSaveState((state) => state.saved.attachments);
  const problems = useProblems();
  const isBare = useEditorState((state) => state.flow.nodes.length <= 1);
  useLinkedStep();
  return (
    <main className={classes.main}>
      <VisuallyHidden component="h1">Canvas</VisuallyHidden>
      <Surface marks={{ attached, problems }} tools={<ProblemsButton />}>
        {isBare && canEdit && (
          <p className={classes.hint}>
            Drag a <b>Loop</b> here from the left, then drop the steps to repeat into it.
          </p>
        )}
      </Surface>
    </main>
  );
}
