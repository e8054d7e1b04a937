import { useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { answerAsks, listAsks, type Reply } from "../api/asks";
import { readStored, storedKeys, writeStored } from "../api/browserStorage";
import { ApiError } from "../api/client";
import type { Ask, Schemas } from "../api/types";
import { draftsOf } from "./drafts";
import { asksQuery, forgetAsks, PAGE_SIZE, refreshAsks } from "./queries";
import { isSameReply, wasAnsweredWith } from "./replies";

export interface Answer extends Reply {
  id: Ask["id"];
  draft_key?: Ask["draft_key"];
  /** Names the question, should the answer be refused. */
  about: string;
  /** The reply in words, for the same. */
  words?: string;
}

// A key for each answer, so that two tabs never overwrite each other's.
const prefix = (username: string) => `loopstudio:answer:${username}:`;

/** Those that cannot be stored are still sent while this tab stays open. */
function storeAnswers(username: string, answers: Answer[]): void {
  for (const answer of answers) writeStored(prefix(username) + answer.id, answer);
}

function storedAnswers(username: string): Answer[] {
  return storedKeys(prefix(username)).flatMap((key) => readStored<Answer>(key) ?? []);
}

function dropAnswers(username: string, ids: Ask["id"][]): void {
  for (const id of ids) writeStored(prefix(username) + id, undefined);
}

const MOST_AT_ONCE = 1000;
const RETRY_MS = 1000;
const PATIENCE_MS = 30_000;

type Refused = Answer & { error: string };

interface Outbox {
  username: string;
  /** Given, and not yet confirmed by the server. */
  unsent: Answer[];
  /** Why they are held up. */
  obstacle: Error | null;
  refused: Refused[];
  /** When an answer was last confirmed. */
  sentAt: number;
}

/** Outlives every page, so that answers go on being sent wherever the person goes next. */
export const useOutbox = create<Outbox>(() => ({
  username: "",
  unsent: [],
  obstacle: null,
  refused: [],
  sentAt: 0,
}));

/** What the server refused of these. It throws when trying again may help, as it does after a new login. */
async function deliver(ids: Answer["id"][], reply: Reply): Promise<Schemas["Answers"]["refused"]> {
  try {
    return (await answerAsks(ids, reply, { signal: AbortSignal.timeout(PATIENCE_MS) })).refused;
  } catch (error) {
    if (!(error instanceof ApiError && [400, 413].includes(error.status))) throw error;
    return ids.map((id) => ({ id, error: error.message }));
  }
}

/** A reply can be lost, and then the second try is refused in favour of the first. That is no conflict. */
async function withoutOwn(refused: Refused[], username: string): Promise<Refused[]> {
  if (refused.length === 0) return [];
  const { results } = await listAsks({ status: "answered", limit: refused.length + PAGE_SIZE });
  const own = new Map(results.filter((ask) => ask.answered_by === username).map((ask) => [ask.id, ask]));
  return refused.filter((answer) => {
    const ask = own.get(answer.id);
    return !(ask && wasAnsweredWith(ask, answer));
  });
}

async function sendAllThatSay(reply: Reply): Promise<void> {
  const { username, unsent } = useOutbox.getState();
  const batch = unsent.filter((answer) => isSameReply(answer, reply)).slice(0, MOST_AT_ONCE);
  const ids = batch.map(({ id }) => id);
  const errors = new Map((await deliver(ids, reply)).map(({ id, error }) => [id, error]));
  const turnedDown = batch.flatMap((answer) => {
    const error = errors.get(answer.id);
    return error === undefined ? [] : { ...answer, error };
  });
  const refused = await withoutOwn(turnedDown, username);
  dropAnswers(username, ids);
  for (const answer of batch)
    if (!refused.some(({ id }) => id === answer.id)) draftsOf(username).drop(answer);
  await forgetAsks(ids);
  useOutbox.setState((state) => ({
    unsent: state.unsent.filter(({ id }) => !ids.includes(id)),
    obstacle: null,
    refused: [...refused, ...state.refused.filter(({ id }) => !ids.includes(id))],
    sentAt: Date.now(),
  }));
}

async function drain(): Promise<void> {
  for (;;) {
    const [next] = useOutbox.getState().unsent;
    if (!next) return refreshAsks();
    try {
      await sendAllThatSay(next);
    } catch (error) {
      useOutbox.setState({ obstacle: error as Error });
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export function sendAnswers(answers: Answer[]): void {
  const { username, unsent } = useOutbox.getState();
  const fresh = answers.filter(({ id }) => !unsent.some((other) => other.id === id));
  if (fresh.length === 0) return;
  storeAnswers(username, fresh);
  useOutbox.setState({ unsent: [...unsent, ...fresh] });
  if (unsent.length === 0) drain();
}

/** Also sends what this person left unsent when they last closed the page. */
export function openOutbox(username: string): void {
  if (useOutbox.getState().username === username) return;
  useOutbox.setState({ username });
  draftsOf(username).dropOld();
  sendAnswers(storedAnswers(username));
}

export function dismissRefused(): void {
  useOutbox.setState({ refused: [] });
}

/** How many questions the person has yet to answer, in all or in one run and its children. */
export function useOpenCount(run?: string): number {
  const count = useQuery(asksQuery({ status: "open", run, limit: 1 })).data?.count ?? 0;
  const unsent = useOutbox((state) => state.unsent.length);
  return Math.max(0, count - unsent);
}
