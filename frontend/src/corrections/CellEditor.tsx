import { Button, Group, Loader, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { Check } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { sameJson } from "../api/json";
import { formatCount } from "../ui/format";
import classes from "./corrections.module.css";
import { type Entry, type Form, formOf, isUntouched, labelOf, matchesOf, readEntry, textOf } from "./entry";
import { nameOf, type Target, type WholeCell } from "./requests";
import type { Change } from "./saving";

/** Where the cursor goes next: rows down, and columns to the right. */
export type Move = [down: number, right: number];

export interface Editing {
  /** Its row may still be loading. */
  target: Promise<Target>;
  cell: Promise<WholeCell>;
  entry: Entry;
  /** Why the last attempt was not saved. */
  refusal?: string;
}

interface Props extends Editing {
  anchor: () => Element | null | undefined;
  /** With the change to save, if there is one. Without a move, the person has cancelled or gone elsewhere. */
  onClose: (how: { change?: Change; move?: Move; hasLeft?: boolean }) => void;
}

const [NARROWEST, WIDE, MARGIN, ROOM_BELOW] = [320, 460, 8, 200];
const LISTED = 100;
const LONG_TEXT = 40;
const PLACEHOLDERS: Partial<Record<Form["kind"], string>> = { choice: "Type to search", json: "JSON" };

function useAwaited<T>(promise: Promise<T>): { value?: T; error?: Error } {
  const [result, setResult] = useState({});
  useEffect(() => {
    promise.then(
      (value) => setResult({ value }),
      (error) => setResult({ error }),
    );
  }, [promise]);
  return result;
}

/** Over its cell, growing towards the side of the screen that has room. */
function placeOver(editor: HTMLElement, cell: Element, isWide: boolean): void {
  const { left, top, bottom, width } = cell.getBoundingClientRect();
  const { innerWidth, innerHeight } = window;
  const wanted = Math.min(Math.max(width, isWide ? WIDE : NARROWEST), innerWidth - 2 * MARGIN);
  const growsUp = innerHeight - top < Math.min(ROOM_BELOW, bottom);
  Object.assign(editor.style, {
    width: `${wanted}px`,
    left: `${Math.max(MARGIN, Math.min(left, innerWidth - wanted - MARGIN))}px`,
    top: growsUp ? "" : `${Math.max(MARGIN, top)}px`,
    bottom: growsUp ? `${Math.max(MARGIN, innerHeight - bottom)}px` : "",
    maxHeight: `${Math.min(growsUp ? bottom : innerHeight - top, innerHeight) - MARGIN}px`,
    flexDirection: growsUp ? "column-reverse" : "column",
  });
}

interface ChoicesProps extends ReturnType<typeof matchesOf> {
  id: string;
  form: Form;
  onPick: (value: unknown) => void;
}

function Choices({ id, form, matches, picked, onPick }: ChoicesProps) {
  const active = `${id}-${picked}`;
  useLayoutEffect(() => {
    if (matches.length) document.getElementById(active)?.scrollIntoView({ block: "nearest" });
  }, [active, matches]);
  const start = picked - (picked % LISTED);
  const listed = matches.slice(start, start + LISTED);
  return (
    <div className={classes.choices} id={id} role="listbox" aria-label="Choices" tabIndex={-1}>
      {listed.map(({ value, label }, index) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the text box has the focus and the keys
        <div
          key={`${typeof value} ${label}`}
          id={`${id}-${start + index}`}
          role="option"
          aria-selected={start + index === picked}
          onClick={() => onPick(value)}
        >
          <span>{label}</span>
          {sameJson(value, form.value) && <Check size={13} role="img" aria-label="(now)" />}
        </div>
      ))}
    </div>
  );
}

/** One text box for every sort of value. It takes keys from the moment that it opens, before the cell has loaded. */
export function CellEditor({ anchor, onClose, ...editing }: Props) {
  const { value: target } = useAwaited(editing.target);
  const { value: cell, error } = useAwaited(editing.cell);
  const [entry, setEntry] = useState(editing.entry);
  const [refusal, setRefusal] = useState(editing.refusal);
  const form = useMemo(() => cell && formOf(cell), [cell]);
  const choices = useMemo(
    () => (form?.kind === "choice" ? matchesOf(entry, form) : undefined),
    [entry, form],
  );
  const text = textOf(entry, form);
  const id = useId();
  const [isOverCell] = useState(() => Boolean(anchor()?.closest("td")));
  const frame = useRef<HTMLDivElement>(null);
  const box = useRef<HTMLTextAreaElement>(null);

  function place(): void {
    const over = anchor();
    const isWide = !choices && (form?.kind === "json" || text.length > LONG_TEXT);
    if (!frame.current || !box.current) return;
    if (over) placeOver(frame.current, over, isWide);
    const { scrollTop, style } = box.current;
    style.height = "0";
    style.height = `${box.current.scrollHeight}px`;
    box.current.scrollTop = scrollTop;
  }
  useLayoutEffect(place);
  useWindowEvent("resize", place);
  useWindowEvent("scroll", ({ target }) => frame.current?.contains(target as Node) || place(), true);
  useLayoutEffect(() => {
    box.current?.focus({ preventScroll: true });
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
  }, []);

  const change = isUntouched(entry) ? undefined : ({ kind: "enter", entry, cell: editing.cell } as const);
  function commit(move: Move): void {
    const read = change && form && readEntry(entry, form);
    if (read && "refusal" in read) setRefusal(read.refusal);
    else onClose({ change, move });
  }

  function onKeyDown(event: KeyboardEvent): void {
    // The table, the drawer and the page all have keys of their own.
    event.stopPropagation();
    const { key, shiftKey, altKey } = event;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }[key];
    const isInBox = event.target === box.current;
    if (event.nativeEvent.isComposing) return;
    if (key === "Escape") onClose({});
    else if (!isInBox) return;
    else if (key === "Tab") commit([0, shiftKey ? -1 : 1]);
    else if (key === "Enter" && (choices || !(shiftKey || altKey))) commit([1, 0]);
    else if (step && (choices || !form)) {
      const moved = entry.moved + step;
      const reached = form && choices && matchesOf({ ...entry, moved }, form).picked - choices.picked;
      setEntry({ ...entry, moved: entry.moved + (reached ?? step) });
    } else if (key === "Backspace" && !form && entry.appends && !entry.typed)
      setEntry({ ...entry, erased: entry.erased + 1 });
    else return;
    event.preventDefault();
  }

  const problem =
    refusal ?? error?.message ?? (choices?.matches.length === 0 ? "No choice matches." : undefined);
  const isListed = Boolean(choices?.matches.length);
  const name = target ? `Correct ${nameOf(target)}` : "Correct this cell";
  return createPortal(
    <div
      ref={frame}
      className={classes.editor}
      role="dialog"
      aria-label={name}
      onKeyDown={onKeyDown}
      onClick={(event) => event.stopPropagation()}
      onMouseDown={(event) => {
        event.stopPropagation();
        if (event.target !== box.current) event.preventDefault();
      }}
      onBlur={({ relatedTarget }) => {
        // Going to another window, perhaps to copy something, leaves the editor open.
        if (frame.current?.contains(relatedTarget) || !document.hasFocus()) return;
        // Half a search picks nothing, but text that was written is never thrown away.
        onClose({ change: change && !choices ? { ...change, wasLeft: true } : undefined, hasLeft: true });
      }}
    >
      <textarea
        ref={box}
        rows={1}
        aria-label={name}
        aria-invalid={Boolean(problem)}
        aria-describedby={`${id}-note`}
        aria-autocomplete={choices && "list"}
        aria-controls={isListed ? id : undefined}
        aria-activedescendant={isListed ? `${id}-${choices?.picked}` : undefined}
        data-code={form?.kind === "json" || undefined}
        spellCheck={form?.kind === "text"}
        placeholder={form && PLACEHOLDERS[form.kind]}
        value={text}
        onChange={({ target: { value: typed } }) => {
          setEntry(
            form && !choices ? { typed, appends: false, erased: 0, moved: 0 } : { ...entry, typed, moved: 0 },
          );
          setRefusal(undefined);
        }}
      />
      {form && choices && isListed && (
        <Choices
          id={id}
          form={form}
          {...choices}
          onPick={(value) => onClose({ change: { kind: "set", value }, move: [0, 0] })}
        />
      )}
      <div className={classes.note} id={`${id}-note`}>
        {!isOverCell && target && (
          <Text inherit fw={600} truncate>
            {nameOf(target)}
          </Text>
        )}
        {problem && (
          <Text role="alert" inherit c="var(--app-danger)">
            {problem}
          </Text>
        )}
        {cell && !sameJson(cell.own, cell.value) && (
          <Text inherit lineClamp={2}>
            The step's own answer: {labelOf(cell.own)}
          </Text>
        )}
        <Group gap={6} wrap="nowrap" mih={22}>
          <Text inherit flex={1}>
            {choices && choices.matches.length > LISTED && `${formatCount(choices.matches.length)} choices. `}
            Enter saves, Esc cancels
            {form && ["text", "json", "any"].includes(form.kind) && ", Shift+Enter breaks a line"}
          </Text>
          {!form && !error && <Loader size={12} role="status" aria-label="Loading the cell" />}
          {form && !choices && (
            <Button size="compact-xs" onClick={() => commit([0, 0])}>
              Save
            </Button>
          )}
        </Group>
      </div>
    </div>,
    document.body,
  );
}
