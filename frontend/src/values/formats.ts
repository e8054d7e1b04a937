import { notifications } from "@mantine/notifications";
import { Braces, FileCode, FileSpreadsheet, FileText } from "lucide-react";
import { formatPlural } from "../ui/format";

/** Those in which rows can be downloaded. */
export const FORMATS = [
  { format: "xlsx", label: "Excel workbook (XLSX)", Icon: FileSpreadsheet },
  { format: "csv", label: "CSV", Icon: FileText },
  { format: "plain-csv", label: "CSV for programs", Icon: FileCode },
  { format: "jsonl", label: "JSON Lines", Icon: Braces },
] as const;

const SLOW_FROM_ROWS = 10_000;

/** A browser may show nothing of a download until its first bytes come, and those wait for the last row. */
export function announce(rows: number | undefined): void {
  if (rows === undefined || rows < SLOW_FROM_ROWS) return;
  notifications.show({ message: `Gathering ${formatPlural(rows, "row")}. The download starts by itself.` });
}
