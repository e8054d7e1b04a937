import { readStored, storedKeys, writeStored } from "../api/browserStorage";
import type { Ask } from "../api/types";

/** A question that someone else answers leaves its draft behind. */
const KEPT_MS = 30 * 24 * 3600 * 1000;

/** A retry asks again under another `id`, so drafts go by `draft_key`. Version 0.1.0 stored them by `id`. */
type Asked = Pick<Ask, "id" | "draft_key">;

interface Draft {
  text: string;
  typedAt: number;
}

/** Those that the browser's storage refused. They last as long as the tab. */
const unstored = new Map<string, string>();

/** What one person has typed for each question, until their answer has been taken. */
export function draftsOf(username: string) {
  const prefix = `loopstudio:draft-answer:${username}:`;
  const read = (key: string) => unstored.get(prefix + key) ?? readStored<Draft>(prefix + key)?.text;
  return {
    get: (ask: Asked) => read(ask.draft_key) ?? read(ask.id),
    set({ draft_key }: Asked, text: string): void {
      const key = prefix + draft_key;
      if (writeStored(key, { text, typedAt: Date.now() })) unstored.delete(key);
      else unstored.set(key, text);
    },
    drop({ id, draft_key = id }: Pick<Asked, "id"> & Partial<Asked>): void {
      unstored.delete(prefix + draft_key);
      for (const key of [draft_key, id]) writeStored(prefix + key, undefined);
    },
    dropOld(): void {
      for (const key of storedKeys(prefix))
        if (Date.now() - (readStored<Draft>(key)?.typedAt ?? 0) > KEPT_MS) writeStored(key, undefined);
    },
  };
}

export type Drafts = ReturnType<typeof draftsOf>;
