import { ActionIcon, Button, Checkbox, Group, Text, VisuallyHidden } from "@mantine/core";
import { GripVertical } from "lucide-react";
import { type KeyboardEvent, type PointerEvent, useId, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { ColumnChoices } from "../../api/columns";
import { sameJson } from "../../api/json";
import { type ChoosingRun, NO_CHOICES, useColumnChoices } from "../../execution/columnChoices";
import { type Arranged, type Choosable, isShown, moved, orderOf } from "./arrangement";
import { ColumnEntry, type Entry } from "./ColumnEntry";
import classes from "./ColumnList.module.css";

export interface ColumnListProps {
  run: ChoosingRun;
  /** The loop, or the step that gave the list. */
  step: string;
  columns: Arranged<Choosable>[];
  /** The keys of the columns that only downloads have. */
  extras: string[];
  onHide?: (keys: string[]) => void;
  /** The table has more columns than it lists. */
  isWide: boolean;
}

function downloadEntries(keys: string[], choices: ColumnChoices): Entry[] {
  return keys.map((key) => {
    const usualName = key === "outer" ? "The outer item's columns" : key;
    return { key, usualName, name: choices.names[key] ?? usualName, isShown: isShown({ key }, choices) };
  });
}

/** A list's plain lines are always shown, and have the key of the list, whose own choice must stay. */
function asTheyAre(entries: Entry[]): Record<string, boolean> {
  const optional = entries.filter(({ inLine }) => inLine !== "whole");
  return Object.fromEntries(optional.map(({ key, isShown }) => [key, isShown]));
}

export default function ColumnList({ run, step, columns, extras, onHide, isWide }: ColumnListProps) {
  const { choices = NO_CHOICES, isLocal, change } = useColumnChoices(run, step);
  const [drag, setDrag] = useState<{ key: string; to: number }>();
  const [said, say] = useState("");
  const list = useRef<HTMLUListElement>(null);
  const hint = useId();
  // The menu opens before this script has come, and so has found nothing to focus.
  useLayoutEffect(() => list.current?.querySelector("button")?.focus({ preventScroll: true }), []);

  const inDownloads = downloadEntries(extras, choices);
  const entries = [...columns, ...inDownloads];
  const placeOf = (key: string) => columns.findIndex((column) => column.key === key);
  const listed = drag ? moved(columns, placeOf(drag.key), drag.to) : columns;
  const within = (place: number) => Math.max(0, Math.min(columns.length - 1, place));

  function move(key: string, to: number): void {
    const from = placeOf(key);
    if (from === to) return;
    change({ order: orderOf(moved(columns, from, to), choices.order) });
    say(`${columns[from]?.name} is now ${to + 1} of ${columns.length}`);
  }

  function moveByKey(event: KeyboardEvent<HTMLElement>, key: string): void {
    const from = placeOf(key);
    const to = { ArrowUp: from - 1, ArrowDown: from + 1, Home: 0, End: columns.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const handle = event.currentTarget;
    flushSync(() => move(key, within(to)));
    handle.scrollIntoView({ block: "nearest" });
  }

  // The list holds the pointer, since a row that is moved in the document would lose it.
  function beginDrag(event: PointerEvent, key: string): void {
    if (event.button !== 0) return;
    list.current?.setPointerCapture(event.pointerId);
    setDrag({ key, to: placeOf(key) });
  }

  function onDrag({ clientY, currentTarget }: PointerEvent): void {
    if (!drag) return;
    const rows = [...currentTarget.children];
    const to = within(rows.findLastIndex((row) => row.getBoundingClientRect().top <= clientY));
    rows[to]?.scrollIntoView({ block: "nearest" });
    if (to !== drag.to) setDrag({ ...drag, to });
  }

  function drop(): void {
    if (drag) move(drag.key, drag.to);
    setDrag(undefined);
  }

  function show(shown: Record<string, boolean>, hide_others?: boolean): void {
    change(hide_others === undefined ? { shown } : { shown, hide_others });
    onHide?.(columns.map(({ key }) => key).filter((key) => shown[key] === false));
  }

  function showAll(isShown: boolean): void {
    const shown = asTheyAre(columns.map((column) => ({ ...column, isShown })));
    // Only `hide_others` reaches the columns that are not listed.
    if (isWide) show({ ...asTheyAre(inDownloads), ...shown }, !isShown);
    else show(shown);
  }

  function rename(entry: Entry, name: string): string | undefined {
    const isTaken = (other: Entry) =>
      other.key !== entry.key && other.isShown && other.name.toLowerCase() === name.toLowerCase();
    const isUsual = !name || name === entry.usualName;
    if (!isUsual && entries.some(isTaken)) return `Another column is called “${name}”.`;
    change({ names: { [entry.key]: isUsual ? null : name } });
  }

  const actions = (entry: Entry) => ({
    entry,
    onShow: (shown: boolean) => show({ [entry.key]: shown }),
    onRename: entry.key === "outer" ? undefined : (name: string) => rename(entry, name),
  });
  const small = { variant: "subtle", size: "compact-xs" };
  return (
    <>
      <Group gap={4} className={classes.bar}>
        <Button {...small} onClick={() => showAll(true)}>
          Show all
        </Button>
        <Button {...small} onClick={() => showAll(false)}>
          Hide all
        </Button>
        <Button
          {...small}
          ml="auto"
          onClick={() => change("reset")}
          data-disabled={(run.can_edit ? sameJson(choices, NO_CHOICES) : !isLocal) || undefined}
        >
          Reset
        </Button>
      </Group>
      <div className={classes.scroller}>
        <ul
          ref={list}
          className={classes.list}
          aria-label="Columns"
          data-dragging={drag && ""}
          onPointerMove={onDrag}
          onPointerUp={drop}
          onPointerCancel={() => setDrag(undefined)}
        >
          {listed.map((column) => (
            <ColumnEntry key={column.key} {...actions(column)} isDragged={column.key === drag?.key}>
              <ActionIcon
                variant="subtle"
                color="gray"
                size={24}
                className={classes.handle}
                aria-label={`Move ${column.usualName}`}
                aria-describedby={hint}
                title="Drag, or press ↑ or ↓"
                onPointerDown={(event) => beginDrag(event, column.key)}
                onKeyDown={(event) => moveByKey(event, column.key)}
              >
                <GripVertical size={14} />
              </ActionIcon>
            </ColumnEntry>
          ))}
        </ul>
        {extras.length > 0 && (
          <>
            <Text size="xs" c="dimmed" px="sm" pt={6}>
              In downloads. Status and error come back if a row is not done.
            </Text>
            <ul className={classes.list} aria-label="Columns that only downloads have">
              {inDownloads.map((entry) => (
                <ColumnEntry key={entry.key} {...actions(entry)} />
              ))}
            </ul>
          </>
        )}
      </div>
      <Group justify="space-between" gap="xs" className={classes.foot}>
        <Checkbox
          size="xs"
          label={isWide ? "Show new and unlisted columns" : "Show new columns"}
          checked={!choices.hide_others}
          onChange={({ target }) => change({ shown: asTheyAre(entries), hide_others: !target.checked })}
        />
        <Text size="xs" c="dimmed">
          {run.can_edit ? "Saved with the flow" : "Only for you, in this browser"}
        </Text>
      </Group>
      <VisuallyHidden id={hint}>Press the up or down arrow, Home or End.</VisuallyHidden>
      <VisuallyHidden aria-live="polite">{said}</VisuallyHidden>
    </>
  );
}
