import { Anchor, Loader, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { createContext, Fragment, lazy, memo, type ReactNode, use, useState } from "react";
import { isNumber, isObject, type JsonObject, sameJson, valueText } from "../api/json";
import type { Place } from "../api/values";
import { FileChip } from "../documents/FileChip";
import { isFileValue } from "../documents/file";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatCount, formatPlural } from "../ui/format";
import { Loading } from "../ui/Loading";
import { OnDemand } from "../ui/OnDemand";
import { isTable } from "./columns";
import { isMarkdown, isReport } from "./markdown";
import { Excerpt, inside, isRecord, textIn } from "./parts";
import { valueQuery } from "./queries";
import type { TableProps } from "./Table";
import classes from "./Value.module.css";
import { ValueDialog } from "./ValueDialog";

const Report = lazy(() => import("./Report"));
const Table = lazy(() => import("./Table"));

/** Draws the lists. A run's Output tab gives one that adds the Columns menu. */
export const TableDrawer = createContext((props: TableProps): ReactNode => <Table {...props} />);

const COMING = <Loader size={14} m={4} role="status" aria-label="Loading" />;

const PREVIEW = { length: 1200, lines: 14 };
const CELL_PREVIEW = { length: 160, lines: 3 };
const MAX_FIELDS = 100;
const PREVIEW_ENTRIES = 50;
const MORE_ENTRIES = 500;

interface Props<T = unknown> {
  value: T;
  /** Where a run has it. Its lists can then be downloaded. */
  place?: Place;
  /** A `result` has its Markdown formatted. A `main` one also takes the room of what its page is about. */
  look?: "result" | "main";
  /** For the file of a text in it, without the extension. */
  name?: string;
}

function previewOf(text: string, { length, lines }: typeof PREVIEW): string {
  return text.slice(0, length).split("\n", lines).join("\n");
}

const isJson = (value: unknown) => typeof value === "object" && !isNumber(value) && !textIn(value);

function Link({ onClick, children }: { onClick: () => void; children: ReactNode }) {
  return (
    <Anchor component="button" size="sm" onClick={onClick} style={{ whiteSpace: "nowrap" }}>
      {children}
    </Anchor>
  );
}

function ValueText({ value, place, isWhole = false }: Props & { isWhole?: boolean }) {
  const [whole, setWhole] = useState(isWhole);
  const text = textIn(value) ?? valueText(value, 2);
  if (text === "")
    return (
      <Text size="sm" c="dimmed" fs="italic">
        empty
      </Text>
    );
  if (whole && place && value instanceof Excerpt)
    return <Stored place={place}>{(all) => <ValueText value={all} isWhole />}</Stored>;
  const preview = previewOf(text, PREVIEW);
  const length = value instanceof Excerpt ? value.length : text.length;
  const cut = !whole && (preview !== text || value instanceof Excerpt);
  return (
    <div>
      <p className={classes.text} data-json={isJson(value) || undefined}>
        {cut ? `${preview}…` : text}
      </p>
      {cut && <Link onClick={() => setWhole(true)}>Show all {formatPlural(length, "character")}</Link>}
    </div>
  );
}

/** Whether its JSON would hide a file, or leave something out. */
function needsParts(value: unknown): boolean {
  if (isFileValue(value) || value instanceof Excerpt) return true;
  return (Array.isArray(value) || isObject(value)) && Object.values(value).some(needsParts);
}

/** Whether it holds a table or a report, which need the whole width. */
function isWide(value: unknown, look: Props["look"]): boolean {
  if (isRecord(value)) return Object.values(value).some((field) => isWide(field, look));
  return isTable(value) || isFormatted(textIn(value), look);
}

function isFormatted(text: string | undefined, look: Props["look"]): boolean {
  return look !== undefined && text !== undefined && (look === "main" ? isReport : isMarkdown)(text);
}

/** The first entries of a list, and more on request. */
function Entries({ value, place, ...rest }: Props<unknown[]>) {
  const [count, setCount] = useState(PREVIEW_ENTRIES);
  return (
    <div className={classes.entries}>
      {value.slice(0, count).map((entry, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: an entry is nothing but its place in the list
        <Part key={index} {...rest} value={entry} place={inside(place, index)} />
      ))}
      {count < value.length && (
        <Link onClick={() => setCount(count + MORE_ENTRIES)}>
          Show {value.length > count + MORE_ENTRIES ? "more of the" : "all"}{" "}
          {formatPlural(value.length, "value")}
        </Link>
      )}
    </div>
  );
}

/** A list of plain values as "a, b", if they can be told apart again. */
function wordsOf(value: unknown): string | undefined {
  const isWord = (entry: unknown) =>
    isNumber(entry) || (typeof entry === "string" && entry.trim() && !entry.includes(","));
  return Array.isArray(value) && value.every(isWord) ? value.join(", ") : undefined;
}

/** What is too much for a table's cell opens in a dialog. */
function Cell({ value, place, look, name, title }: Props & { title: string }) {
  const [isOpen, setOpen] = useState(false);
  if (isFileValue(value) || (Array.isArray(value) && value.length > 0 && value.every(isFileValue)))
    return <Part value={value} />;
  const text = isTable(value) ? "" : (textIn(value) ?? wordsOf(value) ?? valueText(value));
  const preview = previewOf(text, CELL_PREVIEW);
  const isCut = preview !== text || needsParts(value);
  const label = isTable(value)
    ? formatPlural(value.length, "row")
    : isCut
      ? "Show all"
      : look && isMarkdown(text) && "Read";
  return (
    <>
      <p className={classes.text} data-cell>
        {isCut && text ? `${preview}…` : text}
        {text && label && " "}
        {label && <Link onClick={() => setOpen(true)}>{label}</Link>}
      </p>
      {isOpen && (
        <ValueDialog title={title} onClose={() => setOpen(false)}>
          {textIn(value) ? (
            <WholeText value={value} place={place} look="main" name={name} />
          ) : (
            <Value value={value} place={place} look={look && "main"} name={name} />
          )}
        </ValueDialog>
      )}
    </>
  );
}

function Rows({ value, place, look, name }: Props<unknown[] | Excerpt>) {
  const table = use(TableDrawer)({
    list: value,
    place,
    isMain: look === "main",
    renderCell: (cell, path, title) => (
      <Cell value={cell} place={inside(place, ...path)} look={look} name={name} title={title} />
    ),
  });
  return <OnDemand fallback={COMING}>{table}</OnDemand>;
}

function WholeText({ value, place, look, name = place?.step ?? "result" }: Props) {
  const report = (text: unknown) => (
    <OnDemand fallback={COMING}>
      <Report text={String(text)} name={name} isMain={look === "main"} />
    </OnDemand>
  );
  return place && value instanceof Excerpt ? <Stored place={place}>{report}</Stored> : report(value);
}

function Fields({ value, place, ...rest }: Props<JsonObject>) {
  const fields = Object.entries(value);
  if (fields.length === 0 || (fields.length > MAX_FIELDS && !needsParts(value)))
    return <ValueText value={value} />;
  return (
    <dl className={classes.fields}>
      {fields.map(([name, field]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd data-wide={isWide(field, rest.look) || undefined}>
            <Part {...rest} value={field} place={inside(place, name)} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

function Part({ value, ...rest }: Props) {
  if (isFileValue(value)) return <FileChip file={value} />;
  if (isTable(value)) return <Rows {...rest} value={value} />;
  if (isFormatted(textIn(value), rest.look)) return <WholeText {...rest} value={value} />;
  if (value instanceof Excerpt && isRecord(value.start))
    return (
      <>
        <Fields {...rest} value={value.start} />
        <Text size="xs" c="dimmed">
          These are the first {formatCount(Object.keys(value.start).length)} of its{" "}
          {formatCount(value.length)} fields.
        </Text>
      </>
    );
  if (isRecord(value) && (needsParts(value) || isWide(value, rest.look)))
    return <Fields {...rest} value={value} />;
  if (Array.isArray(value) && needsParts(value)) return <Entries {...rest} value={value} />;
  return <ValueText value={value} place={rest.place} />;
}

/**
 * Any JSON value, always as text: an object field by field, a list of objects as a table, a file as a chip, and
 * anything long cut short until asked for.
 */
export const Value = memo(
  function Value({ value, ...rest }: Props) {
    if (isRecord(value)) return <Fields {...rest} value={value} />;
    const isSheet = rest.look === "main" && Array.isArray(value) && value.length > 0;
    return isSheet ? <Rows {...rest} value={value} /> : <Part {...rest} value={value} />;
  },
  // A live run is drawn ten times a second, each time with a new object for the same place.
  ({ value: a, ...before }, { value: b, ...now }) => a === b && sameJson(before, now),
);

interface StoredProps {
  place: Place;
  /** Keeps those of HTTP replies. */
  headers?: boolean;
  children: (value: unknown) => ReactNode;
}

/** Fetches a run's value of any size for a `Value` at the same place, which fetches the rest as it is looked at. */
export function Stored({ place, headers, children }: StoredProps) {
  const { data, error, refetch } = useQuery(valueQuery(place, 0, headers));
  if (!data) return error ? <ErrorNotice error={error} onRetry={refetch} /> : <Loading />;
  const { value, count } = data;
  return children(count !== null && count > (value as unknown[]).length ? new Excerpt([], count) : value);
}
