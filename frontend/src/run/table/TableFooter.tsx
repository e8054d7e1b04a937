import { Button, Text, VisuallyHidden } from "@mantine/core";
import { RefreshCw } from "lucide-react";
import { useState } from "react";
import type { TableRow } from "../../api/types";
import { CORRECTING_KEYS, type Hint, KeyHints, MarkNote } from "../../corrections/KeyHints";
import { useBacklog } from "../../corrections/saving";
import { formatPath } from "../../execution/view";
import { formatCount } from "../../ui/format";
import type { Column } from "./columns";
import classes from "./ItemTable.module.css";
import { targetOf } from "./targets";

const TO_BEGIN: Hint[] = [["↓", "or double-click a result to correct it"]];
const ON_A_RESULT: Hint[] = [...CORRECTING_KEYS, ["Shift Space", "tick"], ["Shift Enter", "details"]];
const ELSEWHERE: Hint[] = [
  ["← →", "to a result, to correct it"],
  ["Enter", "details"],
  ["Shift Space", "tick"],
];

const BY_LINE: Hint[] = [["Enter", "or click a row to correct it in the drawer"]];
const TO_READ: Hint[] = [
  ["← ↑ ↓ →", "move"],
  ["Enter", "details"],
];

interface Props {
  run: string;
  loop: string;
  /** Those of the cursor, if there is one. The column of numbers is none. */
  row: TableRow | undefined;
  column: Column | undefined;
  byKey: boolean;
  editable: Column[];
  /** Some column can be corrected, though perhaps not here or by this person. */
  isCorrectable: boolean;
  canEdit: boolean;
  /** The cursor is on the result that is scored against a column. */
  takesExpected: boolean;
  /** Given while the rows are held in place. */
  onRelease: (() => void) | undefined;
}

/** The keys that apply where the cursor is, and what its cell's mark says. */
export function TableFooter({
  run,
  loop,
  row,
  column,
  byKey,
  editable,
  isCorrectable,
  canEdit,
  takesExpected,
  onRelease,
}: Props) {
  const backlog = useBacklog(run);
  const node = column?.node?.id;
  const isEditable = editable.some(({ key }) => key === column?.key);
  const onResult = takesExpected ? ON_A_RESULT.toSpliced(2, 0, ["=", "the expected answer"]) : ON_A_RESULT;
  return (
    <>
      <VisuallyHidden aria-live="polite">
        {byKey &&
          row &&
          `Item ${formatPath(row.iteration)}${column ? `, ${column.name}: ${row.cells[column.key] ?? "empty"}` : ""}`}
      </VisuallyHidden>
      <div className={classes.markNote} aria-live="polite">
        {row && node && column && (
          <MarkNote target={targetOf(run, loop, row, node, column)} stale={row.stale.includes(node)} />
        )}
      </div>
      {editable.length > 0 && <KeyHints hints={isEditable ? onResult : row ? ELSEWHERE : TO_BEGIN} />}
      {isCorrectable && !editable.length && <KeyHints hints={canEdit ? BY_LINE : TO_READ} />}
      {backlog > 0 && (
        <Text size="xs" flex="none" role="status">
          Saving {formatCount(backlog)}…
        </Text>
      )}
      {onRelease && (
        <Button
          size="compact-xs"
          variant="default"
          flex="none"
          ml="auto"
          leftSection={<RefreshCw size={12} />}
          title="Rows stay in place while you correct them. This filters and sorts them again"
          onClick={onRelease}
        >
          Refresh the rows
        </Button>
      )}
    </>
  );
}

/** A column is seldom wide enough for more than this many characters. */
const FITS = 32;

/**
 * The longest input of the cursor's row, which its cell cuts short and by which the answer is judged. Once it has
 * appeared it keeps its room, so that the table holds still.
 */
export function WholeInput({
  row,
  columns,
  isWanted,
}: {
  row: TableRow | undefined;
  columns: Column[];
  isWanted: boolean;
}) {
  const [longest] = columns
    .filter(({ node }) => !node)
    .map(({ key, name }) => ({ name, text: row?.cells[key] ?? "" }))
    .sort((a, b) => b.text.length - a.text.length);
  const [isShown, setShown] = useState(false);
  if (!isShown && isWanted && longest && longest.text.length > FITS) setShown(true);
  if (!isShown) return null;
  return (
    <Text className={classes.wholeInput} size="sm" truncate title={longest?.text} aria-hidden>
      <Text span inherit c="dimmed">
        {longest?.text && `${longest.name}: `}
      </Text>
      {longest?.text}
    </Text>
  );
}
