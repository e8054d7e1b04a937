import { Skeleton, UnstyledButton } from "@mantine/core";
import { LifeBuoy, Pencil } from "lucide-react";
import { type MouseEvent, memo } from "react";
import type { TableRow } from "../../api/types";
import { RowState, UnseenMark } from "../../corrections/marks";
import type { Target } from "../../corrections/requests";
import { formatPath } from "../../execution/view";
import { shownStatus } from "../../execution/waits";
import { formatDuration } from "../../ui/format";
import { statusOf } from "../../ui/StatusBadge";
import { Cells, RunningCells } from "./Cells";
import { type Column, hiddenFallbacks } from "./columns";
import classes from "./ItemTable.module.css";
import { NUMBERS } from "./useCursor";

const EDITED = { earlier: "Edited by hand", for_retry: "Edited for the next retry" };

interface Props {
  runId: string;
  loop: string;
  /** It is one of the running rows whose text streams in. */
  isFollowed: boolean;
  /** None while its page loads. */
  row: TableRow | undefined;
  isAtProvider: boolean;
  columns: Column[];
  position: number;
  top: number;
  chosen: boolean;
  search: string | undefined;
  /** The key of the cursor's column, if it is in this row. */
  cursor: string | undefined;
  isTicked: boolean;
  onClick: (event: MouseEvent, position: number) => void;
  /** Neither is given to a viewer. */
  onTick: ((path: number[], position: number, isRange: boolean) => void) | undefined;
  onCellButton: ((position: number, column: string, toEdit?: Target) => void) | undefined;
}

/** Its controls are no tab stops: the table is one, and the arrow keys go from row to row. */
export const ItemRow = memo(function ItemRow({
  runId,
  loop,
  isFollowed,
  row,
  isAtProvider,
  columns,
  position,
  top,
  chosen,
  search,
  cursor,
  isTicked,
  onClick,
  onTick,
  onCellButton,
}: Props) {
  const placement = { className: classes.row, style: { top }, "aria-rowindex": position + 2 };
  if (!row) {
    return (
      <tr {...placement} aria-busy>
        <td style={{ gridColumn: "1 / -1" }} data-cursor={cursor && true}>
          <Skeleton height={10} animate={false} />
        </td>
      </tr>
    );
  }
  const number = formatPath(row.iteration);
  const fallbacks = hiddenFallbacks(columns, row);
  const unseen = row.corrections.filter(
    (mark) => !columns.some(({ key, list }) => (list ?? key) === mark.column),
  );
  const RowCells = isFollowed ? RunningCells : Cells;
  return (
    <tr
      {...placement}
      aria-current={chosen || undefined}
      data-ticked={isTicked || undefined}
      onClick={(event) => onClick(event, position)}
    >
      <td data-tone="muted" data-cursor={cursor === NUMBERS || undefined}>
        {onTick && (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the table has the keys
          <label
            className={classes.tick}
            onClick={(event) => event.stopPropagation()}
            onMouseDown={(event) => event.preventDefault()}
          >
            <input
              type="checkbox"
              tabIndex={-1}
              aria-label={`Tick item ${number}`}
              checked={isTicked}
              readOnly
              onClick={(event) => onTick(row.iteration, position, event.shiftKey)}
            />
          </label>
        )}
        <UnstyledButton fz="inherit" tabIndex={-1} aria-label={`Item ${number}`}>
          {number}
        </UnstyledButton>
        {row.edited && (
          <Pencil size={12} className={classes.edited} role="img" aria-label={EDITED[row.edited]}>
            <title>{EDITED[row.edited]}</title>
          </Pencil>
        )}
        <UnseenMark marks={unseen} />
        {fallbacks && (
          <LifeBuoy size={12} className={classes.fellBack} role="img" aria-label={fallbacks}>
            <title>{fallbacks}</title>
          </LifeBuoy>
        )}
      </td>
      <td>
        <span className={classes.label} title={row.error ?? undefined}>
          <RowState
            status={shownStatus(statusOf(row), isAtProvider)}
            mail={row.mail}
            stale={row.stale}
            corrections={row.corrections}
          />
        </span>
      </td>
      <RowCells
        runId={runId}
        loop={loop}
        row={row}
        columns={columns}
        search={search}
        cursor={cursor}
        onButton={onCellButton && ((column, toEdit) => onCellButton(position, column, toEdit))}
      />
      <td data-tone="muted">
        {row.reused ? "Reused" : row.duration !== null && formatDuration(row.duration)}
      </td>
    </tr>
  );
});
