import { Decoration, EditorView } from "@codemirror/view";
import { Group, Text, Tooltip } from "@mantine/core";
import { useState } from "react";
import type { Name } from "../../api/types";
import { expressionSpans, template } from "../document/expressions";
import { NameChipButton } from "../NameChip";
import { TextButton } from "./controls";
import classes from "./TemplateInput.module.css";
import { type EditedText, useCodeMirror } from "./useCodeMirror";
import { isColumn } from "./useScope";

type Props = EditedText & {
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
const TEMPLATE = [highlighting, EditorView.lineWrapping];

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

/** Text with its `{{ }}` marked. */
export function TemplateInput({ names, isTall, isQuiet, ...text }: Props) {
  const { host, view } = useCodeMirror(text, TEMPLATE);
  const [offersNames, setOffersNames] = useState(!isQuiet);
  return (
    <>
      <div
        ref={host}
        className={classes.input}
        data-tall={isTall || undefined}
        onFocusCapture={() => setOffersNames(true)}
      />
      {view && offersNames && names.length > 0 && (
        <InsertChips names={names} onInsert={(name) => insertName(view, name)} />
      )}
    </>
  );
}
