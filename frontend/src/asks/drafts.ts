import { readStored, storedKeys, writeStored } from "../api/browserStorage";
import type { Ask } from "../api/types";

/** A question that someone else answers leaves its draft behind. */
const KEPT_MS = 30 * 24 * 3600 * 1000;

interface Draft {
  text: string;
  typedAt: number;
}

/** Those that the browser's storage refused. They last as long as the tab. */
const unstored = new Map<string, string>();

/** What one person has typed for each question, until their answer has been taken. */
export function draftsOf(username: string) {
  const prefix = `loopstudio:draft-answer:${username}:`;
  return {
    get: (id: Ask["id"]) => unstored.get(prefix + id) ?? readStored<Draft>(prefix + id)?.text,
    set(id: Ask["id"], text: string): void {
      if (writeStored(prefix + id, { text, typedAt: Date.now() })) unstored.delete(prefix + id);
      else unstored.set(prefix + id, text);
    },
    drop(id: Ask["id"]): void {
      unstored.delete(prefix + id);
      writeStored(prefix + id, undefined);
    },
    dropOld(): void {
      for (const key of storedKeys(prefix))
        if (Date.now() - (readStored<Draft>(key)?.typedAt ?? 0) > KEPT_MS) writeStored(key, undefined);
    },
  };
}

export type Drafts = ReturnType<typeof draftsOf>;
