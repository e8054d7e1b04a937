import { Checkbox, NativeSelect, NumberInput } from "@mantine/core";
import type { FilePreview, ListedDocument, ReadingOptions } from "../api/files";
import { ENCODINGS, FORMATS, including, SEPARATORS } from "./choices";
import classes from "./files.module.css";

const MOST_ROWS = 1_000_000;
const MOST_HEADER_ROWS = 10;

export type Found = Pick<FilePreview, "reading" | "sheets" | "lists"> &
  Partial<Pick<FilePreview, "documents">>;

type Props = {
  /** How the file was last read, which is shown wherever the user has not chosen. */
  found: Found;
  options: ReadingOptions;
  onChange: (options: ReadingOptions) => void;
};

const isText = ({ file }: ListedDocument) => String(file.type).startsWith("text/");

/** Only one text file can also be a list, and only a PDF has pages. */
function formatsFor(documents: ListedDocument[], current?: string | null) {
  const mayBeList = documents.length < 2 && documents.every(isText);
  const hasPages = documents.some(({ pages }) => pages);
  return FORMATS.filter(
    ({ value }) => value === current || (value === "pages" ? hasPages : value === "documents" || mayBeList),
  );
}

/** Which sheet of a workbook is read, or which list of a JSON object. */
export function PartControls({ found: { reading, sheets, lists }, options, onChange }: Props) {
  const sheet = sheets.find((name) => name === options.sheet) ?? reading.sheet ?? "";
  const list = options.list ?? reading.list ?? "";
  const { decimal, dates } = options;
  return (
    <>
      {sheets.length > 0 && (
        <NativeSelect
          size="xs"
          label="Sheet"
          miw={160}
          data={including(
            sheets.map((name) => ({ value: name, label: name })),
            sheet,
          )}
          value={sheet}
          // What was skipped on one sheet says nothing about the next.
          onChange={({ target }) => onChange({ sheet: target.value || undefined, decimal, dates })}
        />
      )}
      {lists.length > 1 && (
        <NativeSelect
          size="xs"
          label="List"
          miw={160}
          data={[...(list ? [] : [{ value: "", label: "Choose…" }]), ...lists]}
          value={list}
          onChange={({ target }) => onChange({ ...options, list: target.value || undefined })}
        />
      )}
    </>
  );
}

export function ReadingControls({ found, options, onChange }: Props) {
  const { reading, sheets, documents = [] } = found;
  const format = options.format ?? reading.format;
  const encoding = options.encoding ?? reading.encoding ?? "";
  const separator = options.separator ?? reading.separator ?? "";
  const hasHeader = options.header ?? reading.header ?? true;
  const { decimal, dates } = options;
  const rowCount = (key: "skip" | "skip_last" | "header_rows", label: string, min = 0, max = MOST_ROWS) => (
    <NumberInput
      size="xs"
      w={100}
      label={label}
      min={min}
      max={max}
      clampBehavior="strict"
      allowDecimal={false}
      allowNegative={false}
      value={options[key] ?? reading[key] ?? min}
      // The input also reports values that it was given, which are not the user's choice.
      onValueChange={({ floatValue }, { source }) =>
        source !== "prop" && onChange({ ...options, [key]: floatValue ?? min })
      }
    />
  );
  return (
    <fieldset className={classes.controls} aria-label="How the file is read">
      {sheets.length === 0 && (
        <NativeSelect
          size="xs"
          label="Read as"
          data={formatsFor(documents, format)}
          value={format ?? ""}
          onChange={({ target }) =>
            onChange({
              encoding: options.encoding,
              decimal,
              dates,
              format: FORMATS.find(({ value }) => value === target.value)?.value,
            })
          }
        />
      )}
      <PartControls found={found} options={options} onChange={onChange} />
      {format === "csv" && (
        <NativeSelect
          size="xs"
          label="Separator"
          data={including(SEPARATORS, separator)}
          value={separator}
          onChange={({ target }) => onChange({ ...options, separator: target.value || undefined })}
        />
      )}
      {format !== "workbook" && (!documents.length || documents.some(isText)) && (
        <NativeSelect
          size="xs"
          w={212}
          label="Encoding"
          data={including(ENCODINGS, encoding)}
          value={encoding}
          onChange={({ target }) => onChange({ ...options, encoding: target.value || undefined })}
        />
      )}
      {(format === "csv" || format === "workbook") && (
        <>
          {rowCount("skip", "Skip first rows")}
          {rowCount("skip_last", "Skip last rows")}
          <Checkbox
            size="xs"
            mb={7}
            label="Has a header row"
            checked={hasHeader}
            onChange={({ target }) => onChange({ ...options, header: target.checked })}
          />
          {hasHeader && rowCount("header_rows", "Header rows", 1, MOST_HEADER_ROWS)}
        </>
      )}
    </fieldset>
  );
}
