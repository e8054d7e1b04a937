import { Checkbox, Text } from "@mantine/core";
import { useDebouncedCallback, useElementSize } from "@mantine/hooks";
import { useQueryClient } from "@tanstack/react-query";
import { type CSSProperties, type KeyboardEvent, useId, useRef, useState } from "react";
import { TRIAL_TABLE, type TrialRow, type TrialTable } from "../../api/trialTable";
import { CORRECTING_KEYS, type Hint, KeyHints } from "../../corrections/KeyHints";
import { save, useAroundSaves, useDrafts } from "../../corrections/saving";
import { Unsaved } from "../../corrections/Unsaved";
import { useCorrecting } from "../../corrections/useCorrecting";
import { formatPath } from "../../execution/view";
import { useEditor } from "../state/editor";
import { CellText, ExpectedCell, ResultCells, targetOf, VariantCells } from "./Cells";
import classes from "./Rows.module.css";
import { isGoing, type Query, runsOf, useRows } from "./useTable";
import { Legend, VariantHeading } from "./VariantHeading";

const LINE_HEIGHT = 16;
const OVERSCAN = 4;
/** Answers of more characters than this are prose, and get more lines. */
const PROSE = 90;
const FOLLOW_MS = 200;

const VARIANT_KEYS: Hint[] = [
  ["Space", "this answer is right"],
  ["Enter", "or type the right one"],
  ["Delete", "take back"],
  ["Ctrl Z", "undo"],
];

interface Props {
  table: TrialTable;
  query: Query;
  /** By their index in the list. */
  ticked: ReadonlySet<number>;
  onTick: (ticked: ReadonlySet<number>) => void;
}

function hasExpected({ expected, rows, sides }: TrialTable): boolean {
  return expected !== null || rows.some((row) => row.expected) || sides.some(({ score }) => score?.compared);
}

function layoutOf(table: TrialTable, lines: number): CSSProperties {
  const { inputs, outputs, sides, step, rows } = table;
  const isLong = (at: number) => rows.some((row) => (row.inputs[at]?.length ?? 0) > 24);
  const widths = [
    ...inputs.map((_, at) => (isLong(at) ? [at ? 130 : 150, 5] : [70, 1])),
    ...(hasExpected(table) ? [[105, 3]] : []),
    ...(step
      ? sides.map(() => [144, lines > 2 ? 7 : 3])
      : outputs.map((_, at) => (at ? [110, 2] : [170, lines > 2 ? 10 : 3.5]))),
  ];
  const numberWidth = 44 + 8 * Math.max(...rows.map(({ path }) => formatPath(path).length), 4);
  return {
    "--columns": [
      `${numberWidth}px`,
      ...widths.map(([least, share]) => `minmax(${least}px, ${share}fr)`),
    ].join(" "),
    "--lines": lines,
    minWidth: widths.reduce((sum, [least = 0]) => sum + least, numberWidth),
  } as CSSProperties;
}

/** The rows that are on screen, with a cursor in the answers that the keyboard moves and corrects with. */
export function Rows({ table, query, ticked, onTick }: Props) {
  const { store, canEdit } = useEditor();
  const { inputs, outputs, sides, step, count } = table;
  const { ref: frame, height } = useElementSize<HTMLDivElement>();
  const scroller = useRef<HTMLDivElement>(null);
  const head = useRef<HTMLTableSectionElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const [chosen, setCursor] = useState<{ row: number; column: number }>();
  const width = step ? sides.length : outputs.length;
  const cursor =
    chosen && count
      ? { row: Math.min(chosen.row, count - 1), column: Math.min(chosen.column, width - 1) }
      : undefined;
  const cursorId = useId();

  const isProse = table.rows.some(({ answers }) => answers.some((each) => (each?.own.length ?? 0) > PROSE));
  const lines = isProse ? 4 : 2;
  const rowHeight = lines * LINE_HEIGHT + 7;
  const first = Math.max(0, Math.floor(scrollTop / rowHeight) - OVERSCAN);
  const end = Math.min(count, first + Math.ceil(height / rowHeight) + 2 * OVERSCAN);
  const onScreen = Array.from({ length: Math.max(0, end - first) }, (_, at) => first + at);
  // The cursor's row stays, since the editor is laid over it and screen readers are pointed at it.
  const positions = [...new Set([...onScreen, ...(cursor ? [cursor.row] : [])])].sort((a, b) => a - b);
  const rowAt = useRows(query, table, positions);

  // The settings panel then shows that row's prompt and its whole result.
  const follow = useDebouncedCallback((row: number) => {
    const item = rowAt(row)?.path;
    if (item) store.watch({ item });
  }, FOLLOW_MS);

  function goTo(toRow: number, toColumn: number): void {
    const [row, column] = [
      Math.max(0, Math.min(toRow, count - 1)),
      Math.max(0, Math.min(toColumn, width - 1)),
    ];
    setCursor({ row, column });
    follow(row);
    const element = scroller.current;
    if (!element) return;
    const room = element.clientHeight - (head.current?.offsetHeight ?? 0);
    element.scrollTop = Math.min(Math.max(element.scrollTop, (row + 1) * rowHeight - room), row * rowHeight);
    const heading = head.current?.querySelectorAll("[data-answers]")[column];
    if (column !== cursor?.column) heading?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  const move = (down: number, right: number) =>
    goTo((cursor?.row ?? -1) + down, (cursor?.column ?? 0) + right);

  const client = useQueryClient();
  const correcting = useCorrecting({ anchor: () => document.getElementById(cursorId), onMove: move });
  useAroundSaves({
    before() {
      if (query.only)
        for (const { target } of Object.values(useDrafts.getState())) query.kept.add(target.path.join());
    },
    after: () => client.invalidateQueries({ queryKey: [TRIAL_TABLE] }),
  });

  const canTick = canEdit && table.rows[0]?.path.length === 1;
  function toggle({ path: [index = 0] }: TrialRow): void {
    const after = new Set(ticked);
    if (!after.delete(index)) after.add(index);
    onTick(after);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget) return;
    const page = Math.max(1, Math.floor((height - (head.current?.offsetHeight ?? 0)) / rowHeight));
    const moves: Record<string, [number, number]> = {
      ArrowDown: [1, 0],
      ArrowUp: [-1, 0],
      ArrowRight: [0, 1],
      ArrowLeft: [0, -1],
      PageDown: [page, 0],
      PageUp: [-page, 0],
      End: [count, 0],
      Home: [-count, 0],
    };
    const [wanted, row] = [moves[event.key], cursor && rowAt(cursor.row)];
    const target = canEdit && cursor && row ? targetOf(table, row, cursor.column) : undefined;
    if (wanted) move(...wanted);
    else if (event.key === " " && event.shiftKey && row && canTick) toggle(row);
    else if (event.key === " " && step && target) {
      save(target, { kind: "confirm own" });
      move(1, 0);
    } else return void (target && correcting.onKeyDown(event, target));
    event.preventDefault();
  }

  const Answers = step ? VariantCells : ResultCells;
  return (
    <>
      {sides.map(({ run }) => run && <Unsaved key={run.id} run={run.id} />)}
      <div ref={frame} className={classes.frame}>
        <div
          ref={scroller}
          className={classes.scroller}
          onScroll={({ currentTarget }) => setScrollTop(currentTarget.scrollTop)}
        >
          <table
            className={classes.table}
            style={layoutOf(table, lines)}
            // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: its cells are moved through and edited
            role="grid"
            aria-label={step ? "Answers of the variants" : "Results of the trial"}
            aria-rowcount={count + 1}
            aria-activedescendant={cursor && rowAt(cursor.row) ? cursorId : undefined}
            tabIndex={0}
            onKeyDown={onKeyDown}
            onFocus={({ target, currentTarget }) => {
              if (!chosen && target === currentTarget && target.matches(":focus-visible"))
                setCursor({ row: 0, column: 0 });
            }}
          >
            <thead ref={head} className={classes.head}>
              <tr aria-rowindex={1} className={classes.row}>
                <th scope="col" data-tickable={canTick || undefined}>
                  Row
                </th>
                {inputs.map(({ key, name }) => (
                  <th scope="col" key={key} title={name}>
                    {name}
                  </th>
                ))}
                {hasExpected(table) && <th scope="col">Expected</th>}
                {step
                  ? sides.map(
                      (side) =>
                        side.variant && (
                          <th scope="col" key={side.variant.letter} data-answers="variant">
                            {side.variant.letter === "A" && <Legend sides={sides} />}
                            <VariantHeading
                              step={step}
                              loop={table.loop}
                              side={side}
                              variant={side.variant}
                            />
                          </th>
                        ),
                    )
                  : outputs.map(({ key, name }) => (
                      <th scope="col" key={key} title={name} data-answers="result">
                        {name}
                      </th>
                    ))}
              </tr>
            </thead>
            <tbody className={classes.rows} style={{ height: count * rowHeight }}>
              {positions.map((position) => {
                const row = rowAt(position);
                if (!row) return null;
                const isCurrent = position === cursor?.row;
                const cellAt = (column: number) => ({
                  id: isCurrent && column === cursor.column ? cursorId : undefined,
                  "data-cursor": (isCurrent && column === cursor.column) || undefined,
                  onMouseDown: () => goTo(position, column),
                });
                const beside = { onMouseDown: () => goTo(position, cursor?.column ?? 0) };
                return (
                  <tr
                    key={row.path.join()}
                    aria-rowindex={position + 2}
                    data-current={isCurrent || undefined}
                    className={classes.row}
                    style={{ top: position * rowHeight, height: rowHeight }}
                  >
                    <th scope="row" className={classes.number}>
                      {canTick && (
                        <Checkbox
                          size="xs"
                          radius="sm"
                          tabIndex={-1}
                          aria-label={`Tick row ${formatPath(row.path)}`}
                          checked={ticked.has(row.path[0] ?? 0)}
                          onChange={() => toggle(row)}
                        />
                      )}
                      {formatPath(row.path)}
                    </th>
                    {inputs.map(({ key }, at) => (
                      <td key={key} {...beside}>
                        <CellText>{row.inputs[at]}</CellText>
                      </td>
                    ))}
                    {hasExpected(table) && (
                      <td {...beside}>
                        <ExpectedCell table={table} row={row} />
                      </td>
                    )}
                    <Answers
                      table={table}
                      row={row}
                      cellAt={cellAt}
                      onEdit={canEdit ? correcting.edit : undefined}
                    />
                  </tr>
                );
              })}
            </tbody>
          </table>
        </div>
        {count === 0 && (
          <Text size="sm" c="dimmed" className={classes.empty}>
            {query.only
              ? "No row is among these."
              : runsOf(table).some(isGoing)
                ? "Starting…"
                : "The trial did not reach any row."}
          </Text>
        )}
      </div>
      {canEdit && outputs[0]?.correctable && (
        <div className={classes.hints}>
          <KeyHints hints={[...(step ? VARIANT_KEYS : CORRECTING_KEYS), ["Shift Space", "tick"]]} />
        </div>
      )}
      {correcting.editor}
    </>
  );
}
