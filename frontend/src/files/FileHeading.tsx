import { Text } from "@mantine/core";
import { FileSpreadsheet, Files, FileText } from "lucide-react";
import type { ReactNode } from "react";
import type { FileSummary } from "../api/files";
import { formatPlural } from "../ui/format";
import classes from "./files.module.css";

export function sizeOf({ rows, columns, reading }: FileSummary): string {
  if (reading.format === "documents") return `${formatPlural(rows, "item")} with a name and a text`;
  if (!columns.length) return formatPlural(rows, "item");
  return `${formatPlural(rows, "row")} · ${formatPlural(columns.length, "column")}`;
}

type Props = { name: string; format?: string | null; about: string; children?: ReactNode };

export function FileHeading({ name, format, about, children }: Props) {
  const isSheet = format === "csv" || format === "workbook";
  const Icon = isSheet ? FileSpreadsheet : format === "documents" ? Files : FileText;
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
