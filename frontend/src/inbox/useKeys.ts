import { useWindowEvent } from "@mantine/hooks";

export function isUndo(
  event: Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">,
): boolean {
  return (
    (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key.toLowerCase() === "z"
  );
}

/**
 * Plain keys, by their character in any layout, and Ctrl+Z as "Undo". A held key acts once, unless it is among `repeating`.
 * While a dialog is open, only the keys declared `inDialog` act.
 */
export function useKeys(
  actions: Record<string, () => void>,
  { repeating = [], inDialog = false }: { repeating?: string[]; inDialog?: boolean } = {},
): void {
  useWindowEvent("keydown", (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
    const act = isUndo(event) ? actions.Undo : isPlain && actions[key];
    if (!act || event.defaultPrevented) return;
    const taken = "textarea, [role=menu]";
    if (event.target instanceof Element && event.target.closest(taken)) return;
    if (!inDialog && document.querySelector("[role=dialog]")) return;
    event.preventDefault();
    if (!event.repeat || repeating.includes(key)) act();
  });
}
