const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);
const NAMES: Record<string, string> = {
  mod: IS_APPLE ? "⌘" : "Ctrl",
  shift: "Shift",
  escape: "Esc",
};

/** Such as "mod+shift+z". Shift is left out for signs, since keyboards differ in which of them need it. */
export function chordOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  const isSign = key.length === 1 && key.toLowerCase() === key.toUpperCase();
  const held = [(ctrlKey || metaKey) && "mod", altKey && "alt", shiftKey && !isSign && "shift"];
  // A keyboard with another alphabet has the Latin letters where an American one does.
  const name = /^(?![a-z])\p{L}$/iu.test(key) ? code.replace("Key", "") : key;
  return [...held.filter(Boolean), name.toLowerCase()].join("+");
}

/** The keys of a chord, as they are labelled. */
export function keysOf(chord: string): string[] {
  return chord.split(/\+(?=.)/).map((key) => NAMES[key] ?? key.charAt(0).toUpperCase() + key.slice(1));
}

export function formatChord(chord: string): string {
  return keysOf(chord).join(" ");
}

/** Keys and the clipboard belong to the canvas unless a field, a list, a dialog or the settings have the focus. */
export function isForCanvas(target: EventTarget | null): boolean {
  const elsewhere = "input, textarea, select, [contenteditable], aside, [role=dialog], [role=menu]";
  return !(target instanceof Element && target.closest(elsewhere));
}
