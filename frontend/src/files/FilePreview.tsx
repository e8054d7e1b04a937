import { Anchor, Table, Text } from "@mantine/core";
import { FileSpreadsheet, Files, FileText, Info } from "lucide-react";
import type { ReactNode } from "react";
import { type FilePreview, type FileSummary, holdsDocuments, type ReadingOptions } from "../api/files";
import { asText, isObject } from "../api/json";
import { isFileValue } from "../documents/file";
import { formatPlural } from "../ui/format";
import classes from "./files.module.css";

export function sizeOf({ rows, columns, reading }: FileSummary): string {
  if (holdsDocuments(reading)) return formatPlural(rows, reading.format === "pages" ? "page" : "document");
  if (!columns.length) return formatPlural(rows, "item");
  return `${formatPlural(rows, "row")} · ${formatPlural(columns.length, "column")}`;
}

type FileHeadingProps = { name: string; format?: string | null; about: string; children?: ReactNode };

export function FileHeading({ name, format, about, children }: FileHeadingProps) {
  const isSheet = format === "csv" || format === "workbook";
  const Icon = isSheet ? FileSpreadsheet : holdsDocuments({ format }) ? Files : FileText;
  return (
    <div className={classes.heading}>
      <Icon size={22} strokeWidth={1.6} />
      <div>
        <Text size="sm" fw={600} truncate>
          {name}
        </Text>
        <Text size="xs" c="dimmed" role="status">
          {about}
        </Text>
      </div>
      {children}
    </div>
  );
}

const MOST_COLUMNS = 100;

function cellsOf(row: unknown, columns: string[]): unknown[] {
  if (!columns.length || !isObject(row)) return [row];
  const fields = new Map(Object.entries(row));
  return columns.map((column) => fields.get(column));
}

const shown = (cell: unknown) => (isFileValue(cell) ? cell.name : asText(cell));

/** The first few different values in a column, by which to recognise it. */
export function samplesOf({ preview }: FileSummary, column: string, most: number): string[] {
  const cells = preview.flatMap((row) => cellsOf(row, [column]).map((cell) => shown(cell) ?? ""));
  return [...new Set(cells.filter((cell) => cell.trim()))].slice(0, most);
}

type PreviewProps = { file: FileSummary; most?: number; numbers?: number[] };

/** Without `numbers`, the rows are counted from 1. */
export function PreviewTable({ file, most, numbers }: PreviewProps) {
  const columns = file.columns.slice(0, MOST_COLUMNS);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section className={classes.preview} aria-label={`First rows of ${file.name}`} tabIndex={0}>
      <Table
        fz="xs"
        stickyHeader
        verticalSpacing={4}
        horizontalSpacing={10}
        data={{
          head: ["#", ...(columns.length ? columns : ["item"])],
          body: file.preview
            .slice(0, most)
            .map((row, index) => [numbers?.[index] ?? index + 1, ...cellsOf(row, columns).map(shown)]),
        }}
      />
    </section>
  );
}

type ReadingNotesProps = {
  notes: string[];
  undos?: FilePreview["undos"];
  onUndo?: (options: ReadingOptions) => void;
};

export function ReadingNotes({ notes, undos = [], onUndo }: ReadingNotesProps) {
  if (!notes.length) return null;
  return (
    <ul className={classes.notes} aria-label="Notes on how it was read">
      {[...new Set(notes)].map((note) => {
        const undo = undos.find((each) => each.note === note);
        return (
          <li key={note}>
            <Info size={14} />
            <span>
              {undo?.fact ?? note}{" "}
              {undo && (
                <Anchor
                  component="button"
                  type="button"
                  inherit
                  underline="always"
                  onClick={() => onUndo?.(undo.options)}
                >
                  {undo.label}
                </Anchor>
              )}
            </span>
          </li>
        );
      })}
    </ul>
  );
}
