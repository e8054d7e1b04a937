import { readStored, storedKeys, writeStored } from "../../api/browserStorage";
import type { Attachment } from "../../api/types";

/** Edits that the server has not confirmed. `sent` are earlier states that may have reached it unanswered. */
export type Backup = { revision: number; document: unknown; attachments?: Attachment[]; sent: unknown[] };

const prefixOf = (flowId: string) => `loopstudio:unsaved:${flowId}:`;

export function hasBackup(flowId: string): boolean {
  return storedKeys(prefixOf(flowId)).length > 0;
}

/** Each open editor writes under its own key, so that one tab's save never clears another tab's edits. */
export function openBackup(flowId: string) {
  const prefix = prefixOf(flowId);
  const ownKey = `${prefix}${Date.now()}:${Math.random()}`;
  let inheritedKey = storedKeys(prefix).sort().at(-1);
  return {
    inherited: inheritedKey === undefined ? undefined : readStored<Backup>(inheritedKey),
    keep(backup: Backup | undefined): boolean {
      if (!writeStored(ownKey, backup)) return false;
      if (inheritedKey !== undefined) writeStored(inheritedKey, undefined);
      inheritedKey = undefined;
      return true;
    },
  };
}
