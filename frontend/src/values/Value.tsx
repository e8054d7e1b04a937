// biome-ignore-all lint/suspicious/noArrayIndexKey: an entry is nothing but its place in the list
import { Anchor, Text } from "@mantine/core";
import { Fragment, memo, type ReactNode, useState } from "react";
import { isNumber, isObject, type JsonObject, valueText } from "../api/json";
import { FileChip } from "../documents/FileChip";
import { isFileValue } from "../documents/file";
import { formatPlural } from "../ui/format";
import classes from "./Value.module.css";

const PREVIEW_LENGTH = 1200;
const PREVIEW_LINES = 14;
const MAX_FIELDS = 100;
const MAX_COLUMNS = 12;
const PREVIEW_ROWS = 50;
const MORE_ROWS = 500;

function ValueText({ value }: { value: unknown }) {
  const [whole, setWhole] = useState(false);
  const text = valueText(value, 2);
  if (text === "")
    return (
      <Text size="sm" c="dimmed" fs="italic">
        empty
      </Text>
    );
  const preview = text.slice(0, PREVIEW_LENGTH).split("\n", PREVIEW_LINES).join("\n");
  const cut = !whole && preview !== text;
  return (
    <div>
      <p className={classes.text} data-json={(typeof value === "object" && !isNumber(value)) || undefined}>
        {cut ? `${preview}…` : text}
      </p>
      {cut && (
        <Anchor component="button" size="sm" onClick={() => setWhole(true)}>
          Show all {formatPlural(text.length, "character")}
        </Anchor>
      )}
    </div>
  );
}

const isRecord = (value: unknown): value is JsonObject => isObject(value) && !isFileValue(value);

/** The columns of a list that reads well as a table, such as an invoice's lines. */
function columnsOf(value: unknown): string[] | undefined {
  if (!Array.isArray(value) || !value.every(isRecord)) return;
  const columns = new Set(value.flatMap((row) => Object.keys(row)));
  return columns.size > 0 && columns.size <= MAX_COLUMNS ? [...columns] : undefined;
}

/** Whether JSON would hide a file in it. */
function holdsFile(value: unknown): boolean {
  return (
    isFileValue(value) || ((Array.isArray(value) || isObject(value)) && Object.values(value).some(holdsFile))
  );
}

function holdsTable(value: unknown): boolean {
  return isRecord(value) ? Object.values(value).some(holdsTable) : columnsOf(value) !== undefined;
}

/** The first entries of a list, and more on request. */
function Entries<T>({
  all,
  noun,
  children,
}: {
  all: T[];
  noun: string;
  children: (shown: T[]) => ReactNode;
}) {
  const [count, setCount] = useState(PREVIEW_ROWS);
  return (
    <div className={classes.entries}>
      {children(all.slice(0, count))}
      {count < all.length && (
        <Anchor component="button" size="sm" onClick={() => setCount(count + MORE_ROWS)}>
          Show {all.length > count + MORE_ROWS ? "more of the" : "all"} {formatPlural(all.length, noun)}
        </Anchor>
      )}
    </div>
  );
}

function Table({ rows, columns }: { rows: JsonObject[]; columns: string[] }) {
  const numeric = columns.map((name) => rows.every((row) => isNumber(row[name] ?? 0)) || undefined);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <div className={classes.table} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((name, at) => (
              <th key={name} scope="col" data-numeric={numeric[at]}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {columns.map((name, at) => (
                <td key={name} data-numeric={numeric[at]}>
                  {Object.hasOwn(row, name) && <Part value={row[name]} />}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Fields({ value }: { value: JsonObject }) {
  const fields = Object.entries(value);
  if (fields.length === 0 || (fields.length > MAX_FIELDS && !holdsFile(value)))
    return <ValueText value={value} />;
  return (
    <dl className={classes.fields}>
      {fields.map(([name, field]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd data-wide={holdsTable(field) || undefined}>
            <Part value={field} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

function Part({ value }: { value: unknown }) {
  if (isFileValue(value)) return <FileChip file={value} />;
  if (isObject(value) && (holdsFile(value) || holdsTable(value))) return <Fields value={value} />;
  if (!Array.isArray(value)) return <ValueText value={value} />;
  const columns = columnsOf(value);
  if (columns)
    return (
      <Entries all={value} noun="row">
        {(rows) => <Table rows={rows} columns={columns} />}
      </Entries>
    );
  if (!holdsFile(value)) return <ValueText value={value} />;
  return (
    <Entries all={value} noun="value">
      {(shown) => shown.map((entry, index) => <Part key={index} value={entry} />)}
    </Entries>
  );
}

/**
 * Any JSON value, always as text: an object field by field, a list of objects as a table, a file as a chip, and
 * anything long cut short until asked for.
 */
export const Value = memo(function Value({ value }: { value: unknown }) {
  return isRecord(value) ? <Fields value={value} /> : <Part value={value} />;
});
