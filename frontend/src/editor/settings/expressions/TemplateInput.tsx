import { startCompletion } from "@codemirror/autocomplete";
import { placeholder } from "@codemirror/view";
import { Group, Text, Tooltip } from "@mantine/core";
import { use, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Name } from "../../../api/types";
import { TextButton } from "../../forms/controls";
import { NameChipButton } from "../../NameChip";
import { useEditor } from "../../state/editor";
import { FirstFocus } from "../firstFocus";
import { type EditedText, useCodeMirror } from "../useCodeMirror";
import { isColumn } from "../useScope";
import { insertName, templateExtensions } from "./extensions";
import { describeValue, dragging, shortName } from "./names";
import classes from "./TemplateInput.module.css";

const FEWEST_CHIPS = 6;
const MOST_CHIPS = 12;

function InsertChips({ names, onInsert }: { names: Name[]; onInsert: (name: Name) => void }) {
  const [showsAll, setShowsAll] = useState(false);
  const room = Math.min(MOST_CHIPS, Math.max(FEWEST_CHIPS, names.filter(isColumn).length));
  const shown = showsAll ? names : names.slice(0, room);
  return (
    <Group gap={5}>
      <Text size="xs" c="dimmed">
        Insert
      </Text>
      {shown.map((name) => (
        <Tooltip
          key={name.expression}
          label={describeValue(name)}
          disabled={!describeValue(name)}
          multiline
          maw={300}
        >
          <NameChipButton
            aria-label={`Insert ${name.expression}`}
            onClick={() => onInsert(name)}
            {...dragging(name)}
          >
            {shortName(name)}
          </NameChipButton>
        </Tooltip>
      ))}
      {shown.length < names.length && (
        <TextButton onClick={() => setShowsAll(true)}>{names.length - shown.length} more</TextButton>
      )}
    </Group>
  );
}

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
        <InsertChips names={names} onInsert={(name) => insertName(view, name)} />
      )}
    </>
  );
}
