import { notifications } from "@mantine/notifications";
import { useEffect, useEffectEvent } from "react";
import { create } from "zustand";
import { ApiError } from "../api/client";
import { asText, withKey } from "../api/json";
import { type Entry, formOf, readEntry } from "./entry";
import { showSaved } from "./following";
import { countPending, track } from "./pending";
import {
  deleteCorrection,
  getCell,
  keyOf,
  type Mark,
  nameOf,
  postCorrection,
  type Target,
  type WholeCell,
} from "./requests";

export type Change =
  | { kind: "enter"; entry: Entry; cell: Promise<WholeCell>; wasLeft?: boolean }
  | { kind: "set"; value: unknown }
  /** The value that was last entered in this column. */
  | { kind: "repeat" }
  /** What the cell shows is right. */
  | { kind: "confirm" }
  /** The step's own answer is right, whatever the cell shows. */
  | { kind: "confirm own" }
  | { kind: "take back" };

/** A change that the table's rows do not show: it is on its way, or it was refused. */
export interface Draft {
  target: Target;
  change: Change;
  /** The new value, as far as it is known. */
  text?: string;
  /** The server has it, and the table's rows are being fetched. */
  isSent?: boolean;
  refusal?: string;
  /** Someone else came first. Null if they took the correction back. */
  theirs?: Mark | null;
  /** The cell's correction, as far as this person knows once the change has ended. */
  after: Promise<Mark | null>;
}

/** By cell. They outlive the table, so that a change of filter or tab loses none. */
export const useDrafts = create<Record<string, Draft>>(() => ({}));

const warn = (event: Event) => event.preventDefault();

function put(target: Target, draft: Draft | undefined): void {
  useDrafts.setState((drafts) => withKey(drafts, keyOf(target), draft), true);
  if (Object.values(useDrafts.getState()).some(({ refusal }) => refusal))
    window.addEventListener("beforeunload", warn);
  else window.removeEventListener("beforeunload", warn);
}

const FEW = 3;

/** How many of that run's changes are on their way, once they are more than the few of ordinary typing. */
export function useBacklog(run: string): number {
  return useDrafts((drafts) => {
    const { length } = Object.values(drafts).filter(
      ({ target, isSent, refusal }) => target.run === run && !isSent && !refusal,
    );
    return length > FEW ? length : 0;
  });
}

export const useIsSaving = () =>
  useDrafts((drafts) => Object.values(drafts).some(({ isSent, refusal }) => !isSent && !refusal));

export const draftOf = (target: Target): Draft | undefined => useDrafts.getState()[keyOf(target)];

export function discard(target: Target): void {
  if (draftOf(target)?.refusal) put(target, undefined);
}

/** The correction that the person sees in that cell, or has just made there. */
export function seenIn(target: Target): Promise<Mark | null> {
  const draft = draftOf(target);
  if (draft?.theirs !== undefined) return Promise.resolve(draft.theirs);
  // A refused draft's own target is as old as the draft, while a table's is current.
  return draft && (!draft.refusal || draft.target === target)
    ? draft.after
    : Promise.resolve(target.correction);
}

type Hooks = { before?: () => unknown; after?: () => unknown };
const hooks = new Set<Required<Hooks>>();

/** `before` is awaited before each change is sent, and `after` before its cell shows the table's own row again. */
export function useAroundSaves(given: Hooks): void {
  const before = useEffectEvent(() => given.before?.());
  const after = useEffectEvent(() => given.after?.());
  useEffect(() => {
    const added = { before: () => before(), after: () => after() };
    hooks.add(added);
    return () => void hooks.delete(added);
  }, []);
}

const callHooks = (name: keyof Hooks) => Promise.allSettled([...hooks].map((each) => each[name]()));

const columnOf = ({ run, node, field }: Target) => JSON.stringify([run, node, field]);
const lastValues = new Map<string, unknown>();
const MOST_UNDONE = 200;
/** Each change that was made, with the one that undoes it. */
const history: { target: Target; back: Change; after: Mark | null }[] = [];

/** Turns what was typed or repeated into a value. */
async function settle(
  target: Target,
  change: Change,
): Promise<Exclude<Change, { kind: "enter" | "repeat" }>> {
  if (change.kind === "repeat") {
    if (!lastValues.has(columnOf(target)))
      throw new Error("There is no earlier correction in this column to repeat.");
    return { kind: "set", value: lastValues.get(columnOf(target)) };
  }
  if (change.kind !== "enter") return change;
  const form = formOf(await change.cell.catch(() => getCell(target, change.entry.fromExpected)));
  if (change.wasLeft && form.kind === "choice")
    throw new Error("The cell was left before a choice was picked.");
  const read = readEntry(change.entry, form);
  if ("refusal" in read) throw new Error(read.refusal);
  return { kind: "set", value: read.value };
}

/** The table has only the start of a value. A correction whose field is gone has no cell to ask for. */
async function wholeOf(target: Target, seen: Mark): Promise<Mark | null> {
  try {
    return (await getCell(target)).correction;
  } catch (error) {
    if (!seen.applies && error instanceof ApiError && error.status === 400) return seen;
    throw error;
  }
}

async function send(target: Target, change: Awaited<ReturnType<typeof settle>>, seen: Mark | null) {
  const isInForce = change.kind === "confirm" && seen?.applies;
  if (isInForce ? !seen?.changed.length : change.kind === "take back" && !seen) return;
  const was = seen && (await wholeOf(target, seen));
  const back: Change = was ? { kind: "set", value: was.value } : { kind: "take back" };
  await callHooks("before");
  if (change.kind === "take back") return { back, after: seen && (await deleteCorrection(target, seen)) };
  // Confirming a flagged correction keeps the person's value.
  const confirmed = isInForce && was ? { value: was.value } : { confirm: true as const };
  return {
    back,
    after: await postCorrection(target, change.kind === "set" ? { value: change.value } : confirmed, seen),
  };
}

function describeConflict(theirs: Mark | null): string {
  if (!theirs) return "Someone has just taken its correction back.";
  const what = theirs.confirms ? "confirmed it as" : "corrected it to";
  return `${theirs.author ?? "Someone"} has just ${what} “${asText(theirs.value).slice(0, 300)}”.`;
}

let queue: Promise<unknown> = Promise.resolve();

/**
 * Changes are sent one at a time, in the order in which they were made, while the person goes on to the next cell.
 * One that is refused stays in its own cell as a draft.
 */
export function save(
  target: Target,
  change: Change,
  seen = seenIn(target),
  isUndo = false,
): Promise<Mark | null> {
  function update(more: Partial<Draft> | undefined): void {
    const draft = draftOf(target);
    if (draft?.after === after) put(target, more && { ...draft, ...more });
  }
  async function work(): Promise<Mark | null> {
    const before = await seen;
    let result = before;
    try {
      const settled = await settle(target, change);
      if (settled.kind === "set") {
        update({ text: asText(settled.value), change: change.kind === "enter" ? change : settled });
        if (!isUndo) lastValues.set(columnOf(target), settled.value);
      }
      const made = await send(target, settled, before);
      if (made) result = made.after;
      update({ isSent: true });
      if (made && !isUndo && history.push({ target, ...made }) > MOST_UNDONE) history.shift();
      void Promise.all([made && showSaved(target.run, countPending() > 1), made && callHooks("after")]).then(
        () => update(undefined),
      );
    } catch (error) {
      const theirs =
        error instanceof ApiError && error.status === 409
          ? (error.body.correction as Mark | null)
          : undefined;
      update({ theirs, refusal: theirs === undefined ? (error as Error).message : describeConflict(theirs) });
      if (theirs !== undefined) void Promise.all([showSaved(target.run), callHooks("after")]);
    }
    return result;
  }
  const after: Promise<Mark | null> = queue.then(work);
  queue = after;
  track(after.then(() => !draftOf(target)?.refusal));
  const text = change.kind === "enter" && !change.entry.appends ? change.entry.typed : undefined;
  put(target, { target, change, text: change.kind === "set" ? asText(change.value) : text, after });
  // The cell shows the value that its letters stand for, however many changes are before it in the queue.
  if (change.kind === "enter")
    settle(target, change).then(
      (settled) => settled.kind === "set" && update({ text: asText(settled.value) }),
      () => undefined,
    );
  return after;
}

let undoing: Promise<unknown> = Promise.resolve();

/** Undoes this page's latest change in that run. */
export function undo(run: string): void {
  undoing = Promise.all([undoing, queue]).then(async () => {
    const place = history.findLastIndex(({ target }) => target.run === run);
    const [last] = place < 0 ? [] : history.splice(place, 1);
    if (!last) return void notifications.show({ message: "There is no correction to undo." });
    const { target } = last;
    const after = await save(target, last.back, Promise.resolve(last.after), true);
    if (draftOf(target)?.refusal) return;
    const earlier = history.findLast((each) => keyOf(each.target) === keyOf(target));
    if (earlier) earlier.after = after;
    notifications.show({ message: `Undid the change to ${nameOf(target)}.` });
  });
  track(undoing);
}
