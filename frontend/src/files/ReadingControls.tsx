import { Checkbox, NativeSelect, NumberInput } from "@mantine/core";
import type { ReadingOptions } from "../api/files";
import type { Schemas } from "../api/types";
import { ENCODINGS, FORMATS, including, SEPARATORS } from "./choices";
import classes from "./files.module.css";

const MOST_ROWS = 1_000_000;

type Props = {
  /** How the file was last read, which is shown wherever the user has not chosen. */
  found: Pick<Schemas["FilePreview"], "reading" | "sheets">;
  options: ReadingOptions;
  onChange: (options: ReadingOptions) => void;
};

export function ReadingControls({ found: { reading, sheets }, options, onChange }: Props) {
  const format = options.format ?? reading.format;
  const encoding = options.encoding ?? reading.encoding ?? "";
  const separator = options.separator ?? reading.separator ?? "";
  const sheet = sheets.find((name) => name === options.sheet) ?? reading.sheet ?? "";
  const hasHeader = options.header ?? true;
  const rowCount = (key: "skip" | "skip_last", label: string) => (
    <NumberInput
      size="xs"
      w={100}
      label={label}
      min={0}
      max={MOST_ROWS}
      clampBehavior="strict"
      allowDecimal={false}
      allowNegative={false}
      value={options[key] ?? reading[key] ?? 0}
      // The input also reports values that it was given, which are not the user's choice.
      onValueChange={({ floatValue }, { source }) =>
        source !== "prop" && onChange({ ...options, [key]: floatValue ?? 0 })
      }
    />
  );
  return (
    <fieldset className={classes.controls} aria-label="How the file is read">
      {sheets.length === 0 && (
        <NativeSelect
          size="xs"
          label="Read as"
          data={FORMATS}
          value={format ?? ""}
          onChange={({ target }) =>
            onChange({
              encoding: options.encoding,
              format: FORMATS.find(({ value }) => value === target.value)?.value,
            })
          }
        />
      )}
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
          onChange={({ target }) => onChange({ sheet: target.value || undefined })}
        />
      )}
      {format === "csv" && (
        <NativeSelect
          size="xs"
          label="Separator"
          data={including(SEPARATORS, separator)}
          value={separator}
          onChange={({ target }) => onChange({ ...options, separator: target.value || undefined })}
        />
      )}
      {format !== "workbook" && (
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
        </>
      )}
    </fieldset>
  );
}
