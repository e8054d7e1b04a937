import { Anchor, Highlight } from "@mantine/core";
import { File, LifeBuoy } from "lucide-react";
import { Link } from "react-router";
import type { TableRow } from "../../api/types";
import { useStepsInFlight } from "../../execution/live/hooks";
import { viewSearch } from "../../execution/view";
import { type Cell, type Column, cellsOf, isInnerLoop } from "./columns";
import classes from "./ItemTable.module.css";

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

export function Cells({ cells, row, search }: Props & { cells: Cell[] }) {
  return cells.map((cell) => (
    <td
      key={cell.column.key}
      data-tone={cell.tone}
      colSpan={cell.span}
      style={cell.span ? { gridColumn: `span ${cell.span}` } : undefined}
      title={cell.fallback ?? (cell.text.length > ALWAYS_FITS && !cell.isComing ? cell.text : undefined)}
    >
      {cell.fallback && <FallbackMark reason={cell.fallback} />}
      <CellText cell={cell} row={row} search={search} />
    </td>
  ));
}

/** While these are on screen the item is followed, so its models' text streams in. */
export function RunningCells({ runId, row, columns, search }: Props & { runId: string; columns: Column[] }) {
  const inFlight = useStepsInFlight(runId, row.iteration);
  return <Cells cells={cellsOf(columns, row, inFlight)} row={row} search={search} />;
}
