import { readStored, storedKeys, writeStored } from "../../api/browserStorage";
import type { Ask } from "../../api/types";

export interface Answer {
  id: Ask["id"];
  /** Names the question, should the answer be refused. */
  about: string;
  text: string;
}

// A key for each answer, so that two tabs never overwrite each other's.
const prefix = (username: string) => `loopstudio:answer:${username}:`;

/** Those that cannot be stored are still sent while this tab stays open. */
export function storeAnswers(username: string, answers: Answer[]): void {
  for (const answer of answers) writeStored(prefix(username) + answer.id, answer);
}

export function storedAnswers(username: string): Answer[] {
  return storedKeys(prefix(username)).flatMap((key) => readStored<Answer>(key) ?? []);
}

export function dropAnswers(username: string, ids: Ask["id"][]): void {
  for (const id of ids) writeStored(prefix(username) + id, undefined);
}
