import { useEffect } from "react";
import { create } from "zustand";
import { answerAsks, type Reply } from "../api/asks";
import type { Ask } from "../api/types";
import { sendAnswers } from "../asks/outbox";
import { describeReply, isSameReply } from "../asks/replies";
import { describeOrigin } from "./Origin";

const UNDO_MS = 4000;
/** Longer than a double press, and shorter than reading a question and its suggestion. */
const GLANCE_MS = 700;

/** The answers of one gesture. A run acts on an answer at once, so only one that has not left can be taken back. */
export interface Undoable {
  answers: [Ask, Reply][];
  givenAt: number;
  timer: ReturnType<typeof setTimeout>;
}

/** Oldest first. */
export const useUndoable = create<{ undoable: Undoable[] }>(() => ({ undoable: [] }));

function forget(taken: Undoable[]): void {
  for (const { timer } of taken) clearTimeout(timer);
  useUndoable.setState(({ undoable }) => ({ undoable: undoable.filter((each) => !taken.includes(each)) }));
}

function send(taken: Undoable[]): void {
  const answers = taken.flatMap((each) => each.answers);
  sendAnswers(
    answers.map(([ask, reply]) => ({
      ...reply,
      id: ask.id,
      draft_key: ask.draft_key,
      about: `${describeOrigin(ask)}: ${ask.question}`,
      words: describeReply(ask, reply),
    })),
  );
  forget(taken);
}

export function answerWithUndo(answers: [Ask, Reply][]): void {
  const entry: Undoable = { answers, givenAt: Date.now(), timer: setTimeout(() => send([entry]), UNDO_MS) };
  useUndoable.setState(({ undoable }) => ({ undoable: [...undoable, entry] }));
}

/** Whether the question on screen took the place of an answered one too lately to have been read. */
export function hasJustAnswered(): boolean {
  return useUndoable.getState().undoable.some(({ givenAt }) => Date.now() - givenAt < GLANCE_MS);
}

export function sendUndoable(): void {
  send(useUndoable.getState().undoable);
}

/** Gives the questions of the latest gesture, which are open again. */
export function undoLatest(): Ask[] {
  const latest = useUndoable.getState().undoable.slice(-1);
  forget(latest);
  return latest.flatMap(({ answers }) => answers.map(([ask]) => ask));
}

/** The outbox sends one request at a time, and the page will not wait for that. It would send them at the next visit. */
function sendAsPageCloses(): void {
  const answers = useUndoable.getState().undoable.flatMap((each) => each.answers);
  sendUndoable();
  const replies = answers.map(([, reply]) => reply);
  for (const [index, reply] of replies.entries()) {
    if (replies.findIndex((other) => isSameReply(reply, other)) < index) continue;
    const ids = answers.filter(([, each]) => isSameReply(each, reply)).map(([{ id }]) => id);
    answerAsks(ids, reply, { keepalive: true }).catch(() => undefined);
  }
}

/** Whoever leaves the questions can no longer undo, and must not leave their answers behind. */
export function useSendingOnLeaving(): void {
  useEffect(() => {
    const onHidden = () => document.hidden && sendAsPageCloses();
    window.addEventListener("pagehide", sendAsPageCloses);
    document.addEventListener("visibilitychange", onHidden);
    return () => {
      window.removeEventListener("pagehide", sendAsPageCloses);
      document.removeEventListener("visibilitychange", onHidden);
      sendUndoable();
    };
  }, []);
}
