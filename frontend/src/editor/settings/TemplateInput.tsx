import { standardKeymap } from "@codemirror/commands";
import { Transaction } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import { Group, Text, Tooltip } from "@mantine/core";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Name } from "../../api/types";
import { expressionSpans, template } from "../document/expressions";
import { NameChipButton } from "../NameChip";
import { useEditor } from "../state/editor";
import { TextButton } from "./controls";
import classes from "./TemplateInput.module.css";
import { isColumn } from "./useScope";

type Props = {
  label: string;
  value: string;
  onChange: (text: string) => void;
  names: Name[];
  isTall?: boolean;
  /** Offers the names only once the input has been used: for settings that are often left empty. */
  isQuiet?: boolean;
};

const FIRST_CHIPS = 6;

const expressionMark = Decoration.mark({ class: classes.expression });
const highlighting = EditorView.decorations.compute(["doc"], ({ doc }) =>
  Decoration.set(expressionSpans(doc.toString()).map(({ from, to }) => expressionMark.range(from, to))),
);

function insertName(view: EditorView, { expression }: Name) {
  const { head } = view.state.selection.main;
  const isInExpression = expressionSpans(view.state.doc.toString()).some(
    ({ from, to }) => from + 1 < head && head < to - 1,
  );
  view.dispatch(view.state.replaceSelection(isInExpression ? expression : template(expression)));
  view.focus();
}

function InsertChips({ names, onInsert }: { names: Name[]; onInsert: (name: Name) => void }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? names : names.slice(0, FIRST_CHIPS);
  return (
    <Group gap={5}>
      <Text size="xs" c="dimmed">
        Insert
      </Text>
      {shown.map((name) => (
        <Tooltip
          key={name.expression}
          label={`For example: ${name.sample}`}
          disabled={!name.sample}
          multiline
          maw={300}
        >
          <NameChipButton aria-label={`Insert ${name.expression}`} onClick={() => onInsert(name)}>
            {isColumn(name) ? name.label : name.expression}
          </NameChipButton>
        </Tooltip>
      ))}
      {shown.length < names.length && (
        <TextButton onClick={() => setShowsAll(true)}>{names.length - shown.length} more</TextButton>
      )}
    </Group>
  );
}

/** Text with its `{{ }}` marked. It shares the flow's undo history instead of keeping its own. */
export function TemplateInput({ label, value, onChange, names, isTall, isQuiet }: Props) {
  const { store, canEdit } = useEditor();
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const [offersNames, setOffersNames] = useState(!isQuiet);
  const report = useEffectEvent(onChange);

  useEffect(() => {
    const handled = (action: () => void) => () => {
      action();
      return true;
    };
    const created = new EditorView({
      parent: host.current ?? undefined,
      extensions: [
        highlighting,
        EditorView.lineWrapping,
        EditorView.domEventObservers({ focus: () => setOffersNames(true) }),
        EditorView.editable.of(canEdit),
        EditorView.contentAttributes.of({ "aria-label": label }),
        keymap.of([
          { key: "Mod-z", run: handled(store.undo), shift: handled(store.redo) },
          { key: "Mod-y", run: handled(store.redo) },
          ...standardKeymap,
        ]),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((one) => one.annotation(Transaction.remote)))
            report(state.doc.toString());
        }),
      ],
    });
    setView(created);
    return () => created.destroy();
  }, [store, canEdit, label]);

  useEffect(() => {
    if (!view || view.state.doc.toString() === value) return;
    const insert = view.state.toText(value);
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert },
      selection: { anchor: insert.length },
      annotations: Transaction.remote.of(true),
    });
  }, [view, value]);

  return (
    <>
      <div ref={host} className={classes.input} data-tall={isTall || undefined} />
      {view && offersNames && names.length > 0 && (
        <InsertChips names={names} onInsert={(name) => insertName(view, name)} />
      )}
    </>
  );
}
