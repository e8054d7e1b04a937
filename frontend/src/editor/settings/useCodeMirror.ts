import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { useEditor } from "../state/editor";

export type EditedText = {
  label: string;
  value: string;
  onChange: (text: string) => void;
  /** For a text that is no part of the flow. */
  hasOwnUndo?: boolean;
};

/** An editor that shares the flow's undo history instead of keeping its own. `extensions` must be a constant. */
export function useCodeMirror({ label, value, onChange, hasOwnUndo }: EditedText, extensions: Extension) {
  const { store, canEdit } = useEditor();
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const report = useEffectEvent(onChange);

  const current = useEffectEvent(() => value);

  // Before the browser paints, so that no keystroke falls between an input that goes and this one.
  useLayoutEffect(() => {
    const handled = (action: () => void) => () => {
      action();
      return true;
    };
    const created = new EditorView({
      parent: host.current ?? undefined,
      doc: current(),
      selection: { anchor: current().replace(/\r\n/g, "\n").length },
      extensions: [
        extensions,
        EditorView.editable.of(canEdit),
        EditorState.readOnly.of(!canEdit),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        hasOwnUndo
          ? [history(), keymap.of(historyKeymap)]
          : keymap.of([
              { key: "Mod-z", run: handled(store.undo), shift: handled(store.redo) },
              { key: "Mod-y", run: handled(store.redo) },
            ]),
        keymap.of(standardKeymap),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((one) => one.annotation(Transaction.remote)))
            report(state.doc.toString());
        }),
      ],
    });
    setView(created);
    return () => created.destroy();
  }, [store, canEdit, label, extensions, hasOwnUndo]);

  useEffect(() => {
    if (!view || view.state.doc.toString() === value) return;
    const insert = view.state.toText(value);
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert },
      selection: { anchor: insert.length },
      annotations: Transaction.remote.of(true),
    });
  }, [view, value]);

  return { host, view };
}
