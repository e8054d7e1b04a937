import type { Ask } from "../../api/types";

export interface Answer {
  id: Ask["id"];
  /** Names the question, should the answer be refused. */
  about: string;
  text: string;
}

// A key for each answer, so that two tabs never overwrite each other's.
const prefix = (username: string) => `loopstudio:answer:${username}:`;

export function storeAnswers(username: string, answers: Answer[]): void {
  try {
    for (const answer of answers) localStorage.setItem(prefix(username) + answer.id, JSON.stringify(answer));
  } catch {
    // Storage is full or forbidden. The answers are still sent while this tab stays open.
  }
}

export function storedAnswers(username: string): Answer[] {
  try {
    return Object.entries(localStorage)
      .filter(([key]) => key.startsWith(prefix(username)))
      .map(([, json]) => JSON.parse(json));
  } catch {
    return [];
  }
}

export function dropAnswers(username: string, ids: Ask["id"][]): void {
  try {
    for (const id of ids) localStorage.removeItem(prefix(username) + id);
  } catch {
    // Forbidden storage holds nothing to drop.
  }
}
