import { VisuallyHidden } from "@mantine/core";
import { lazy, useEffect, useMemo } from "react";
import { useSearchParams } from "react-router";
import { sameJson } from "../../api/json";
import { OnDemand } from "../../ui/OnDemand";
import { type FlowDocument, findNode } from "../document/model";
import { useProblems } from "../problems/useProblems";
import { useDiagram, useEditor, useEditorState, useSaveState } from "../state/editor";
import { jumpTo } from "../state/gestures";
import { RunControl } from "../watching/RunControl";
import classes from "./Canvas.module.css";
import { Chooser } from "./commands/Chooser";
import { useCommands } from "./commands/useCommands";
import { EDIT_TOOLS } from "./EditTools";
import { Surface } from "./Surface";

/** `?step=ID` in the address selects that step and brings it into view. */
function useLinkedStep(): void {
  const diagram = useDiagram();
  const step = useSearchParams()[0].get("step") ?? undefined;
  useEffect(() => {
    const node = findNode(diagram.store.state.getState().flow, step);
    if (node) jumpTo(diagram, node.id);
  }, [diagram, step]);
}

const ShortcutSheet = lazy(() => import("./commands/ShortcutSheet"));

function Shortcuts() {
  const { store } = useEditor();
  if (!useEditorState((state) => state.showsShortcuts)) return null;
  return (
    <OnDemand>
      <ShortcutSheet onClose={() => store.showShortcuts(false)} />
    </OnDemand>
  );
}

function PopUpList() {
  const choosing = useEditorState((state) => state.choosing);
  return choosing && <Chooser key={choosing.prompt} choosing={choosing} />;
}

/** As of the last save, so a loop that has been given another list since then is left out. */
function useListLengths(): Map<string, number> {
  const flow = useEditorState((state) => state.flow);
  const saved = useSaveState((state) => state.saved);
  return useMemo(() => {
    const hasSameList = (id: string) => {
      const [now, then] = [flow, saved.document as FlowDocument].map((each) => findNode(each, id)?.config);
      return now?.mode === then?.mode && sameJson(now?.items, then?.items);
    };
    const current = Object.entries(saved.lengths).filter(([id]) => hasSameList(id));
    return new Map(current.map(([id, { items }]) => [id, items]));
  }, [flow, saved]);
}

export function Canvas() {
  const { canEdit } = useEditor();
  const attached = useEditorState((state) => state.attachments);
  const lengths = useListLengths();
  const problems = useProblems();
  const isBare = useEditorState(({ flow }) => flow.nodes.length <= 1 && !flow.notes?.length);
  const onContextMenu = useCommands();
  useLinkedStep();
  return (
    <main className={classes.main} onContextMenu={onContextMenu}>
      <VisuallyHidden component="h1">Canvas</VisuallyHidden>
      <Surface annotations={{ attached, lengths, problems }} tools={EDIT_TOOLS}>
        <RunControl />
        {isBare && canEdit && (
          <p className={classes.hint}>
            Drag a <b>Loop</b> here from the left, or press <b>/</b>. Then drop the steps to repeat into it.
          </p>
        )}
      </Surface>
      <PopUpList />
      <Shortcuts />
    </main>
  );
}
