import { Anchor, Highlight } from "@mantine/core";
import { File, LifeBuoy } from "lucide-react";
import { Link } from "react-router";
import type { TableRow } from "../../api/types";
import { CorrectedCell } from "../../corrections/marks";
import type { Target } from "../../corrections/requests";
import { useStepsInFlight } from "../../execution/live/hooks";
import type { StepInFlight } from "../../execution/live/messages";
import { viewSearch } from "../../execution/view";
import { type Cell, type Column, cellsOf, isInnerLoop } from "./columns";
import classes from "./ItemTable.module.css";
import { hasAnswer, targetOf } from "./targets";

/** Shorter texts always fit, and need no tooltip. */
const ALWAYS_FITS = 12;

interface Props {
  row: TableRow;
  search: string | undefined;
}

/** A cell shows only its first words, so one that matches further on begins at the word before the match. */
function fromMatch(text: string, search: string): string {
  const at = text.toLowerCase().indexOf(search.toLowerCase());
  if (at < ALWAYS_FITS) return text;
  const word = text.lastIndexOf(" ", at - 2) + 1;
  return `…${text.slice(at - word < ALWAYS_FITS ? word : at)}`;
}

function CellText({ cell, row, search }: Props & { cell: Cell }) {
  const { column, text } = cell;
  if (column.node && isInnerLoop(column) && text && text !== "skipped") {
    return (
      <Anchor
        component={Link}
        to={viewSearch({ loop: column.node.id, parent: row.iteration })}
        tabIndex={-1}
        inherit
        underline="always"
        c={cell.tone && "inherit"}
        onClick={(event) => event.stopPropagation()}
      >
        {text}
      </Anchor>
    );
  }
  if (cell.isFile) {
    return (
      <span className={classes.file}>
        <File size={13} role="img" aria-label="File" />
        <span>{text}</span>
      </span>
    );
  }
  if (cell.isComing) return <span className={classes.coming}>{text}</span>;
  if (!search) return text;
  return (
    <Highlight component="span" inherit highlight={search}>
      {fromMatch(text, search)}
    </Highlight>
  );
}

function FallbackMark({ reason }: { reason: string }) {
  return (
    <span className={classes.fallback} role="img" aria-label={reason}>
      <LifeBuoy size={12} />
      Fallback
    </span>
  );
}

export interface CellsProps extends Props {
  runId: string;
  loop: string;
  columns: Column[];
  /** The key of the cursor's column, if it is in this row. */
  cursor: string | undefined;
  /** Given where cells can be corrected. It has the target if the button was the one that edits. */
  onButton: ((column: string, toEdit?: Target) => void) | undefined;
}

function Marked({ cell, runId, loop, row, search, onButton }: CellsProps & { cell: Cell }) {
  const { column } = cell;
  const node = column.node?.id;
  const text = <CellText cell={cell} row={row} search={search} />;
  if (!node || cell.fallback) return text;
  // A line's cell has the mark of its list.
  const named = column.list ? { ...column, key: column.list } : column;
  const target = targetOf(runId, loop, row, node, named);
  const stale = row.stale.includes(node);
  if (!column.correctable && !stale && !target.correction) return text;
  const onPress = !cell.span && column.correctable && hasAnswer(row, node) ? onButton : undefined;
  return (
    <CorrectedCell
      target={target}
      stale={stale}
      onEdit={onPress && (() => onPress(column.key, target))}
      onPress={onPress && (() => onPress(column.key))}
    >
      {text}
    </CorrectedCell>
  );
}

export function Cells({ inFlight, ...props }: CellsProps & { inFlight?: StepInFlight[] }) {
  const { columns, row, cursor } = props;
  const cursorAt = columns.findIndex(({ key }) => key === cursor);
  return cellsOf(columns, row, inFlight).map((cell) => {
    const beyond = cursorAt < 0 ? -1 : cursorAt - columns.indexOf(cell.column);
    return (
      <td
        key={cell.column.key}
        data-column={cell.column.key}
        data-cursor={(beyond >= 0 && beyond < (cell.span ?? 1)) || undefined}
        data-tone={cell.tone}
        colSpan={cell.span}
        style={cell.span ? { gridColumn: `span ${cell.span}` } : undefined}
        title={cell.fallback ?? (cell.text.length > ALWAYS_FITS && !cell.isComing ? cell.text : undefined)}
      >
        {cell.fallback && <FallbackMark reason={cell.fallback} />}
        <Marked {...props} cell={cell} />
      </td>
    );
  });
}

/** While these are on screen the item is followed, so its models' text streams in. */
export function RunningCells(props: CellsProps) {
  return <Cells {...props} inFlight={useStepsInFlight(props.runId, props.row.iteration)} />;
}
