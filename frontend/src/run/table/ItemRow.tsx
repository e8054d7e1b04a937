import { Skeleton, UnstyledButton } from "@mantine/core";
import { LifeBuoy, Pencil } from "lucide-react";
import { memo } from "react";
import type { TableRow } from "../../api/types";
import { formatPath } from "../../execution/view";
import { formatDuration } from "../../ui/format";
import { StatusBadge, statusOf } from "../../ui/StatusBadge";
import { Cells, RunningCells } from "./Cells";
import { type Column, cellsOf, hiddenFallbacks } from "./columns";
import classes from "./ItemTable.module.css";

const EDITED = { earlier: "Edited by hand", for_retry: "Edited for the next retry" };

interface Props {
  /** The run's id, if this is one of the running rows whose text streams in. */
  followIn: string | undefined;
  /** None while its page loads. */
  row: TableRow | undefined;
  columns: Column[];
  position: number;
  top: number;
  chosen: boolean;
  search: string | undefined;
  onChoose: (row: TableRow, position: number) => void;
}

/** Its controls are no tab stops: the table is one, and the arrow keys go from row to row. */
export const ItemRow = memo(function ItemRow({
  followIn,
  row,
  columns,
  position,
  top,
  chosen,
  search,
  onChoose,
}: Props) {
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
  const fallbacks = hiddenFallbacks(columns, row);
  return (
    <tr {...placement} aria-current={chosen || undefined} onClick={() => onChoose(row, position)}>
      <td data-tone="muted">
        <UnstyledButton fz="inherit" tabIndex={-1} aria-label={`Item ${number}`}>
          {number}
        </UnstyledButton>
        {row.edited && (
          <Pencil size={12} className={classes.edited} role="img" aria-label={EDITED[row.edited]}>
            <title>{EDITED[row.edited]}</title>
          </Pencil>
        )}
        {fallbacks && (
          <LifeBuoy size={12} className={classes.fellBack} role="img" aria-label={fallbacks}>
            <title>{fallbacks}</title>
          </LifeBuoy>
        )}
      </td>
      <td>
        <span className={classes.label} title={row.error ?? undefined}>
          <StatusBadge status={statusOf(row)} />
        </span>
      </td>
      {followIn ? (
        <RunningCells runId={followIn} row={row} columns={columns} search={search} />
      ) : (
        <Cells cells={cellsOf(columns, row)} row={row} search={search} />
      )}
      <td data-tone="muted">
        {row.reused ? "Reused" : row.duration !== null && formatDuration(row.duration)}
      </td>
    </tr>
  );
});
