import { type CSSProperties, useState } from "react";
import type { ItemQuery } from "../../api/runs";
import type { Iteration, OutlineNode, Run } from "../../api/types";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { KindIcon } from "../../ui/KindIcon";
import { Pager } from "../../ui/Pager";
import type { View } from "../view";
import { type Column, growColumns } from "./columns";
import { ItemRow } from "./ItemRow";
import classes from "./ItemTable.module.css";
import { useRows } from "./useRows";
import { ROW_HEIGHT, SECTION_SIZE, useRowWindow } from "./useRowWindow";

interface Props {
  run: Run;
  loop: OutlineNode;
  query: ItemQuery;
  count: number;
  view: View;
  onChoose: (row: Iteration, position: number) => void;
}

export function ItemTable({ run, loop, query, count, view, onChoose }: Props) {
  const { scroller, first, positions, height, showSection } = useRowWindow(count, view);
  const { rows, failed } = useRows(run.id, query, positions);

  const [known, setKnown] = useState<Column[]>([]);
  const columns = growColumns(
    known,
    rows.filter((row) => row !== undefined),
    loop,
    run.outline,
  );
  if (columns !== known) setKnown(columns);

  const [numberWidth, stateWidth, timeWidth] = [count < 100_000 && !loop.parent ? 68 : 92, 108, 92];
  const widths = columns.map(({ width }) => `minmax(${width}px, ${width}fr)`).join(" ");
  const layout = {
    "--columns": `${numberWidth}px ${stateWidth}px ${widths} ${timeWidth}px`,
    "--row-height": `${ROW_HEIGHT}px`,
    minWidth: columns.reduce((sum, { width }) => sum + width, numberWidth + stateWidth + timeWidth + 8),
  } as CSSProperties;

  return (
    <>
      {failed?.error && <ErrorNotice error={failed.error} onRetry={failed.refetch} />}
      <div ref={scroller} className={classes.scroller}>
        <table className={classes.table} style={layout} aria-label="Items" aria-rowcount={count + 1}>
          <thead className={classes.head}>
            <tr className={classes.row} aria-rowindex={1}>
              <th scope="col">#</th>
              <th scope="col">State</th>
              {columns.map(({ key, label, node }) => (
                <th key={key} scope="col" title={node?.title}>
                  <span className={classes.label}>
                    {node && <KindIcon kind={node.kind} size={18} />}
                    {label}
                  </span>
                </th>
              ))}
              <th scope="col">Time</th>
            </tr>
          </thead>
          <tbody className={classes.body} style={{ height }}>
            {positions.map((position, index) => (
              <ItemRow
                key={position}
                row={rows[index]}
                columns={columns}
                position={position}
                top={(position - first) * ROW_HEIGHT}
                chosen={view.item !== undefined && rows[index]?.iteration.join() === view.item.join()}
                onChoose={onChoose}
              />
            ))}
          </tbody>
        </table>
      </div>
      <Pager count={count} size={SECTION_SIZE} offset={first} onChange={showSection} />
    </>
  );
}
