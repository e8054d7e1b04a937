import type { Schemas } from "../api/types";

type Format = NonNullable<Schemas["Reading"]["format"]>;

export const FORMATS: { value: Format; label: string }[] = [
  { value: "csv", label: "CSV or TSV" },
  { value: "workbook", label: "Workbook" },
  { value: "json", label: "JSON" },
  { value: "jsonl", label: "JSON Lines" },
  { value: "lines", label: "One item per line" },
  { value: "documents", label: "One item per file" },
];

export const SEPARATORS = [
  { value: ",", label: "Comma" },
  { value: ";", label: "Semicolon" },
  { value: "tab", label: "Tab" },
  { value: "|", label: "Vertical bar" },
  { value: " ", label: "Space" },
  { value: "none", label: "None: one column" },
];

/** By the names that the server reports. */
export const ENCODINGS = [
  { value: "utf-8", label: "UTF-8" },
  { value: "utf-16-le", label: "UTF-16" },
  { value: "cp1252", label: "Western (Windows-1252)" },
  { value: "mac-roman", label: "Western (Mac)" },
  { value: "cp850", label: "Western (DOS)" },
  { value: "cp1250", label: "Central European (Windows-1250)" },
  { value: "iso8859-2", label: "Central European (ISO 8859-2)" },
  { value: "cp1251", label: "Cyrillic (Windows-1251)" },
  { value: "cp1253", label: "Greek (Windows-1253)" },
  { value: "cp1254", label: "Turkish (Windows-1254)" },
  { value: "cp1255", label: "Hebrew (Windows-1255)" },
  { value: "cp1256", label: "Arabic (Windows-1256)" },
  { value: "cp1257", label: "Baltic (Windows-1257)" },
  { value: "cp1258", label: "Vietnamese (Windows-1258)" },
  { value: "cp874", label: "Thai (Windows-874)" },
  { value: "cp932", label: "Japanese (Shift JIS)" },
  { value: "gb18030", label: "Simplified Chinese (GB 18030)" },
  { value: "cp950", label: "Traditional Chinese (Big5)" },
  { value: "cp949", label: "Korean (EUC-KR)" },
];

type Choice = { value: string; label: string };

/** A file may use what the list does not offer. */
export function including(choices: Choice[], value: string): Choice[] {
  return choices.some((choice) => choice.value === value)
    ? choices
    : [{ value, label: value || "Automatic" }, ...choices];
}

/** "CSV or TSV · Semicolon · UTF-8". */
export function describeReading({ format, separator, encoding, sheet }: Schemas["Reading"]): string {
  const label = (choices: Choice[], value: string | null) =>
    choices.find((choice) => choice.value === value)?.label ?? value;
  const kind = sheet === null ? (label(SEPARATORS, separator) ?? label(FORMATS, format)) : `Sheet “${sheet}”`;
  return [kind, label(ENCODINGS, encoding)].filter(Boolean).join(" · ");
}
