import type { Unfinished } from "../state/store";

/** Edits that the server has not confirmed. `sent` are earlier states that may have reached it unanswered. */
export type Backup = { revision: number; document: unknown; sent: unknown[] };

function read<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** False if the browser's storage is full or switched off. */
function write(key: string, value: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

function keysFrom(prefix: string): string[] {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}

const prefixOf = (flowId: string) => `loopstudio:unsaved:${flowId}:`;

export function hasBackup(flowId: string): boolean {
  return keysFrom(prefixOf(flowId)).length > 0;
}

/** Each open editor writes under its own key, so that one tab's save never clears another tab's edits. */
export function openBackup(flowId: string) {
  const prefix = prefixOf(flowId);
  const ownKey = `${prefix}${Date.now()}:${Math.random()}`;
  let inheritedKey = keysFrom(prefix).sort().at(-1);
  return {
    inherited: inheritedKey === undefined ? undefined : read<Backup>(inheritedKey),
    keep(backup: Backup | undefined): boolean {
      if (!write(ownKey, backup)) return false;
      if (inheritedKey !== undefined) write(inheritedKey, undefined);
      inheritedKey = undefined;
      return true;
    },
  };
}

export function readUnfinished(flowId: string): Unfinished[] {
  return read(`loopstudio:unfinished:${flowId}`) ?? [];
}

export function keepUnfinished(flowId: string, entries: Unfinished[]): void {
  write(`loopstudio:unfinished:${flowId}`, entries.length ? entries : undefined);
}
