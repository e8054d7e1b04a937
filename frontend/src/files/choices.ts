import type { FileSummary } from "../api/files";
import type { Schemas } from "../api/types";

type Format = NonNullable<Schemas["Reading"]["format"]>;

export const FORMATS: { value: Format; label: string }[] = [
  { value: "csv", label: "CSV or TSV" },
  { value: "workbook", label: "Workbook" },
  { value: "json", label: "JSON" },
  { value: "jsonl", label: "JSON Lines" },
  { value: "lines", label: "One item per line" },
  { value: "documents", label: "One item per file" },
  { value: "pages", label: "One item per page" },
];

export const SEPARATORS = [
  { value: ",", label: "Comma" },
  { value: ";", label: "Semicolon" },
  { value: "tab", label: "Tab" },
  { value: "|", label: "Vertical bar" },
  { value: " ", label: "Space" },
  { value: "none", label: "None: one column" },
];

export const NOTATIONS = {
  decimal: [
    { value: "point", label: "Decimal point" },
    { value: "comma", label: "Decimal comma" },
  ],
  dates: [
    { value: "day_first", label: "Day first" },
    { value: "month_first", label: "Month first" },
  ],
};

/** By the names that the server reports. */
export const ENCODINGS = [
  { value: "utf-8", label: "UTF-8" },
  { value: "utf-16-le", label: "UTF-16" },
  { value: "cp1252", label: "Windows-1252 (Western)" },
  { value: "mac-roman", label: "Mac Roman (Western)" },
  { value: "cp850", label: "DOS 850 (Western)" },
  { value: "cp1250", label: "Windows-1250 (C. European)" },
  { value: "iso8859-2", label: "ISO 8859-2 (C. European)" },
  { value: "cp1251", label: "Windows-1251 (Cyrillic)" },
  { value: "cp1253", label: "Windows-1253 (Greek)" },
  { value: "cp1254", label: "Windows-1254 (Turkish)" },
  { value: "cp1255", label: "Windows-1255 (Hebrew)" },
  { value: "cp1256", label: "Windows-1256 (Arabic)" },
  { value: "cp1257", label: "Windows-1257 (Baltic)" },
  { value: "cp1258", label: "Windows-1258 (Vietnamese)" },
  { value: "cp874", label: "Windows-874 (Thai)" },
  { value: "cp932", label: "Shift JIS (Japanese)" },
  { value: "gb18030", label: "GB 18030 (Simplified Chinese)" },
  { value: "cp950", label: "Big5 (Traditional Chinese)" },
  { value: "cp949", label: "EUC-KR (Korean)" },
];

type Choice = { value: string; label: string };

/** A file may use what the list does not offer. */
export function including(choices: Choice[], value: string): Choice[] {
  return choices.some((choice) => choice.value === value)
    ? choices
    : [{ value, label: value || "Automatic" }, ...choices];
}

/** "Semicolon · UTF-8 · Decimal comma". */
export function describeReading({ reading, notation }: Pick<FileSummary, "reading" | "notation">): string {
  const { format, separator, encoding, sheet } = reading;
  const label = (choices: Choice[], value: string | null) =>
    choices.find((choice) => choice.value === value)?.label ?? value;
  const kind = sheet === null ? (label(SEPARATORS, separator) ?? label(FORMATS, format)) : `Sheet “${sheet}”`;
  return [
    kind,
    label(ENCODINGS, encoding)?.replace(/ \(.*/, ""),
    notation.decimal === "comma" && label(NOTATIONS.decimal, notation.decimal),
    notation.dates !== "unsure" && label(NOTATIONS.dates, notation.dates),
  ]
    .filter(Boolean)
    .join(" · ");
}
