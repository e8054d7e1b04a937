import { startCompletion } from "@codemirror/autocomplete";
import { placeholder } from "@codemirror/view";
import { use, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Name } from "../../../api/types";
import { useEditor } from "../../state/editor";
import { FirstFocus } from "../firstFocus";
import { type EditedText, useCodeMirror } from "../useCodeMirror";
import { insertName, templateExtensions } from "./extensions";
import { InsertChips } from "./InsertChips";
import classes from "./TemplateInput.module.css";

type Props = EditedText & {
  names: Name[];
  isTall?: boolean;
  /** Shown while it is empty. */
  hint?: string;
  /** Offers the names only once the input has been used: for settings that are often left empty. */
  isQuiet?: boolean;
};

/** Text with its `{{ }}` marked, into which names are typed, clicked or dragged. */
export function TemplateInput({ names, isTall, hint, isQuiet, ...text }: Props) {
  const { canEdit } = useEditor();
  const latestNames = useRef(names);
  useEffect(() => {
    latestNames.current = names;
  });
  const [extensions] = useState(() => [
    templateExtensions(() => latestNames.current),
    hint ? placeholder(hint) : [],
  ]);
  const { host, view } = useCodeMirror(text, extensions);
  const [offersNames, setOffersNames] = useState(!isQuiet);

  // The names may arrive after `{{` has been typed.
  const hasNames = names.length > 0;
  useEffect(() => {
    if (hasNames && view?.hasFocus) startCompletion(view);
  }, [hasNames, view]);

  const firstFocus = use(FirstFocus);
  useLayoutEffect(() => {
    const selection = view && firstFocus?.take(text.label);
    if (!view || !selection) return;
    view.dispatch({ selection });
    view.focus();
  }, [view, firstFocus, text.label]);

  return (
    <>
      <div
        ref={host}
        className={classes.input}
        data-tall={isTall || undefined}
        onFocusCapture={() => setOffersNames(true)}
      />
      {view && canEdit && offersNames && hasNames && (
        <InsertChips
          names={names}
          isProse={isTall}
          onInsert={(expression) => insertName(view, { expression })}
        />
      )}
    </>
  );
}
