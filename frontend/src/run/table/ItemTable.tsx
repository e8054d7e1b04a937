import { useVirtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, useEffect, useRef, useState } from "react";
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

const ROW_HEIGHT = 36;
/** Browsers cap an element's height, so a longer list scrolls in sections of this many rows. */
const SECTION_SIZE = 200_000;

interface Props {
  run: Run;
  loop: OutlineNode;
  query: ItemQuery;
  count: number;
  view: View;
  onChoose: (row: Iteration, position: number) => void;
}

export function ItemTable({ run, loop, query, count, view, onChoose }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [first, setFirst] = useState(0);
  const virtualizer = useVirtualizer({
    count: Math.max(0, Math.min(SECTION_SIZE, count - first)),
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    // The sticky heading takes one row's height.
    scrollMargin: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
  });
  const positions = virtualizer.getVirtualItems().map(({ index }) => first + index);
  const { rows, failed } = useRows(run.id, query, positions);

  const [known, setKnown] = useState<Column[]>([]);
  const columns = growColumns(
    known,
    rows.filter((row) => row !== undefined),
    loop,
    run.outline,
  );
  if (columns !== known) setKnown(columns);

  useEffect(() => {
    if (view.row === undefined) return;
    const index = view.row % SECTION_SIZE;
    setFirst(view.row - index);
    // A frame later, the section that holds the row has its height.
    const frame = requestAnimationFrame(() => {
      const near = virtualizer.getVirtualItems().some((item) => item.index === index);
      virtualizer.scrollToIndex(index, { align: near ? "auto" : "center" });
    });
    return () => cancelAnimationFrame(frame);
  }, [view, virtualizer]);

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
          <tbody className={classes.body} style={{ height: virtualizer.getTotalSize() }}>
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
      <Pager
        count={count}
        size={SECTION_SIZE}
        offset={first}
        onChange={(offset) => {
          setFirst(offset);
          virtualizer.scrollToOffset(0);
        }}
      />
    </>
  );
}
