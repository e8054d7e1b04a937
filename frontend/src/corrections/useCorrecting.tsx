import { type KeyboardEvent, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { valueText } from "../api/json";
import { notifyError } from "../ui/ErrorNotice";
import { CellEditor, type Editing, type Move } from "./CellEditor";
import { type Entry, newEntry } from "./entry";
import { track } from "./pending";
import { getCell, type Mark, type Target } from "./requests";
import { type Change, type Draft, discard, draftOf, save, seenIn, undo } from "./saving";

/** A promise, where the cursor has got ahead of the rows. */
export type Wanted = Target | Promise<Target>;

interface Options {
  /** The element that the editor covers. */
  anchor: () => Element | null | undefined;
  onMove?: (...move: Move) => void;
  onOpen?: () => void;
}

/** At once if the target is known, so that changes keep their order. */
function withTarget(wanted: Wanted, act: (target: Target) => unknown): void {
  if (wanted instanceof Promise) track(wanted.then((target) => void act(target), notifyError));
  else act(wanted);
}

function entryOf({ change }: Draft): Entry {
  if (change.kind === "enter") return change.entry;
  return newEntry(change.kind === "set" ? valueText(change.value ?? undefined, 2) : undefined);
}

/** The keys and the editor of a table whose cells can be corrected. Render `editor` once, anywhere. */
export function useCorrecting({ anchor, onMove, onOpen }: Options) {
  const [editing, setEditing] = useState<
    Editing & { key: number; seen: Promise<Mark | null>; wanted: Wanted }
  >();
  const opened = useRef({ count: 0, isOpen: false, from: null as Element | null });

  /** Without `begun` it opens on the cell's whole value, or on what was refused there. */
  function edit(wanted: Wanted, begun?: Entry): void {
    const draft = wanted instanceof Promise || begun ? undefined : draftOf(wanted);
    const refused = draft?.refusal ? draft : undefined;
    const target = Promise.resolve(wanted);
    const seen = wanted instanceof Promise ? wanted.then(seenIn) : seenIn(wanted);
    const entry = refused ? entryOf(refused) : (begun ?? newEntry());
    const cell = seen.then(async () => getCell(await target, entry.fromExpected));
    const key = opened.current.count + 1;
    opened.current = { count: key, isOpen: true, from: document.activeElement };
    onOpen?.();
    // The next key must find the focus in the editor.
    flushSync(() => setEditing({ key, wanted, target, seen, cell, entry, refusal: refused?.refusal }));
  }

  function close({ change, move, hasLeft }: { change?: Change; move?: Move; hasLeft?: boolean }): void {
    const { isOpen, from } = opened.current;
    if (!editing || !isOpen) return;
    opened.current.isOpen = false;
    if (change) withTarget(editing.wanted, (target) => save(target, change, editing.seen));
    else if (!hasLeft && !move) withTarget(editing.wanted, discard);
    if (!hasLeft && from instanceof HTMLElement) from.focus({ preventScroll: true });
    setEditing(undefined);
    if (move) onMove?.(...move);
  }

  /** Gives whether the key was one of correcting. With `byTyping` off, letters are left to the page. */
  function onKeyDown(event: KeyboardEvent, wanted: Wanted, byTyping = true): boolean {
    const { key, shiftKey, altKey } = event;
    // AltGr, which types letters such as @, is reported as Ctrl and Alt on Windows.
    const isCommand = event.metaKey || (event.ctrlKey && !altKey);
    const command = isCommand && !shiftKey ? key.toLowerCase() : undefined;
    const isPlain = !isCommand && !shiftKey && !altKey;
    function change(kind: "confirm" | "repeat" | "take back"): void {
      withTarget(wanted, (target) => {
        // What was typed and refused is settled by Enter or Esc, and never lost to a key that is held down.
        if (!draftOf(target)?.refusal) save(target, { kind });
        else if (kind === "take back") discard(target);
      });
      if (kind !== "take back") onMove?.(1, 0);
    }
    if (command === "v" || (byTyping && (key === "Dead" || key === "Process"))) {
      // The browser itself then puts the text into the editor.
      edit(wanted, newEntry(""));
      event.stopPropagation();
      return true;
    }
    if (command === "d") change("repeat");
    else if (command === "z") withTarget(wanted, ({ run }) => undo(run));
    else if (isPlain && (key === "Enter" || key === "F2")) edit(wanted);
    else if (isPlain && key === " ") change("confirm");
    else if (isPlain && (key === "Delete" || key === "Backspace")) change("take back");
    else if (byTyping && !isCommand && [...key].length === 1 && !" /".includes(key))
      edit(wanted, newEntry(key));
    else return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  }

  const editor = editing && (
    <CellEditor
      key={editing.key}
      target={editing.target}
      cell={editing.cell}
      entry={editing.entry}
      refusal={editing.refusal}
      anchor={anchor}
      onClose={close}
    />
  );
  return { edit, onKeyDown, editor };
}
