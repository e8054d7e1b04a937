import { lazy, useState } from "react";
import { useSearchParams } from "react-router";
import { OnDemand } from "../../ui/OnDemand";
import { findNode } from "../document/model";
import classes from "../forms/forms.module.css";
import { useEditor, useEditorState } from "../state/editor";
import { FirstFocus, pendingFocus } from "./firstFocus";
import { LoadingForm } from "./LoadingForm";

const StepSettings = lazy(() => import("./StepSettings"));

export function SettingsPanel() {
  const editor = useEditor();
  const node = useEditorState(({ flow, selection }) => findNode(flow, selection?.node));
  // Only for the step that the address names: after a click on a card, the keys still belong to the canvas.
  const linked = useSearchParams()[0].get("step") ?? undefined;
  const [pending] = useState(() =>
    pendingFocus(editor, findNode(editor.store.state.getState().flow, linked)),
  );
  if (!node) return null;
  return (
    <aside className={classes.panel} aria-label="Settings">
      <FirstFocus value={pending?.node === node.id ? pending : undefined}>
        <OnDemand fallback={<LoadingForm node={node} />}>
          <StepSettings node={node} />
        </OnDemand>
      </FirstFocus>
    </aside>
  );
}
