import { acceptCompletion, autocompletion, type Completion } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { Decoration, dropCursor, EditorView, keymap } from "@codemirror/view";
import type { Name } from "../../../api/types";
import { expressionSpans } from "../../document/expressions";
import { describeValue, droppedName } from "./names";
import classes from "./TemplateInput.module.css";
import { insertionAt, offerAt } from "./typing";

const expressionMark = Decoration.mark({ class: classes.expression });
const highlighting = EditorView.decorations.compute(["doc"], ({ doc }) =>
  Decoration.set(expressionSpans(doc.toString()).map(({ from, to }) => expressionMark.range(from, to))),
);

export function insertName(view: EditorView, { expression }: Pick<Name, "expression">): void {
  const { state } = view;
  view.dispatch(
    state.replaceSelection(insertionAt(state.doc.toString(), state.selection.main.head, expression)),
  );
  view.focus();
}

const dropping = EditorView.domEventHandlers({
  drop(event, view) {
    const name = droppedName(event.dataTransfer);
    if (!name || !view.state.facet(EditorView.editable)) return false;
    view.dispatch({ selection: { anchor: view.posAtCoords({ x: event.clientX, y: event.clientY }, false) } });
    insertName(view, name);
    return true;
  },
});

function completing(names: () => Name[]): Extension {
  const completion = autocompletion({
    icons: false,
    activateOnTypingDelay: 30,
    tooltipClass: () => classes.offers ?? "",
    override: [
      ({ state, pos, explicit }) => {
        const offer = offerAt(state.doc.toString(), pos, names(), explicit);
        const options = offer?.names.map(
          ({ name, insert }): Completion => ({
            label: name.expression,
            detail: describeValue(name),
            apply: insert,
          }),
        );
        return offer && options ? { from: offer.from, to: offer.to, options, filter: false } : null;
      },
    ],
  });
  return [completion, keymap.of([{ key: "Tab", run: acceptCompletion }])];
}

/** `names` is asked anew at each keystroke. */
export function templateExtensions(names: () => Name[]): Extension {
  return [highlighting, EditorView.lineWrapping, completing(names), dropping, dropCursor()];
}
