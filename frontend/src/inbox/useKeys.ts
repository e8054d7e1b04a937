import { useWindowEvent } from "@mantine/hooks";

/** The keys that work inside a field too: Ctrl+Z, Ctrl+Enter and Ctrl+Shift+Enter, or the same with ⌘. */
export function chordOf(
  event: Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">,
): "Undo" | "Send" | "Reject" | undefined {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return undefined;
  if (event.key === "Enter") return event.shiftKey ? "Reject" : "Send";
  return !event.shiftKey && event.key.toLowerCase() === "z" ? "Undo" : undefined;
}

/**
 * Plain keys, by their character in any layout, and chords by their names. A held key acts once, unless it is among `repeating`.
 * While a dialog is open, only the keys declared `inDialog` act.
 */
export function useKeys(
  actions: Record<string, (() => void) | undefined>,
  { repeating = [], inDialog = false }: { repeating?: string[]; inDialog?: boolean } = {},
): void {
  useWindowEvent("keydown", (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
    const act = actions[isPlain ? key : (chordOf(event) ?? "")];
    if (!act || event.defaultPrevented) return;
    const taken = "textarea, select, input:not([type=checkbox]), [role=menu]";
    if (event.target instanceof Element && event.target.closest(taken)) return;
    if (!inDialog && document.querySelector("[role=dialog]")) return;
    event.preventDefault();
    if (!event.repeat || repeating.includes(key)) act();
  });
}
