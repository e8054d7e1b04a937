import { Skeleton, UnstyledButton } from "@mantine/core";
import { memo } from "react";
import type { Iteration } from "../../api/types";
import { formatDuration } from "../../ui/format";
import { StatusBadge } from "../../ui/StatusBadge";
import { formatPath } from "../view";
import { type Column, cellOf } from "./columns";
import classes from "./ItemTable.module.css";

interface Props {
  /** None while its page loads. */
  row: Iteration | undefined;
  columns: Column[];
  position: number;
  top: number;
  chosen: boolean;
  onChoose: (row: Iteration, position: number) => void;
}

export const ItemRow = memo(function ItemRow({ row, columns, position, top, chosen, onChoose }: Props) {
  const placement = { className: classes.row, style: { top }, "aria-rowindex": position + 2 };
  if (!row) {
    return (
      <tr {...placement} aria-busy>
        <td style={{ gridColumn: "1 / -1" }}>
          <Skeleton height={10} animate={false} />
        </td>
      </tr>
    );
  }
  const number = formatPath(row.iteration);
  return (
    <tr {...placement} aria-current={chosen || undefined} onClick={() => onChoose(row, position)}>
      <td data-tone="muted">
        <UnstyledButton fz="inherit" aria-label={`Item ${number}`}>
          {number}
        </UnstyledButton>
      </td>
      <td>
        <span className={classes.label}>
          <StatusBadge status={row.status} />
        </span>
      </td>
      {columns.map((column) => {
        const { text, tone, span = 1 } = cellOf(column, row);
        if (span === 0) return null;
        return (
          <td key={column.key} data-tone={tone} colSpan={span} style={{ gridColumn: `span ${span}` }}>
            {text}
          </td>
        );
      })}
      <td data-tone="muted">{row.duration !== null && formatDuration(row.duration)}</td>
    </tr>
  );
});
