import { Table } from "@mantine/core";
import type { FileSummary } from "../api/files";
import { asText, isObject } from "../api/json";
import classes from "./files.module.css";

const MOST_COLUMNS = 100;

function cellsOf(row: unknown, columns: string[]): unknown[] {
  if (!columns.length || !isObject(row)) return [row];
  const fields = new Map(Object.entries(row));
  return columns.map((column) => fields.get(column));
}

export function PreviewTable({ file, most }: { file: FileSummary; most?: number }) {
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
            .map((row, index) => [index + 1, ...cellsOf(row, columns).map(asText)]),
        }}
      />
    </section>
  );
}
