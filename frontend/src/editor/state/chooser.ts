import type { LucideIcon } from "lucide-react";
import type { Point } from "../document/model";

export type Choice = {
  key: string;
  label: string;
  /** The name of a kind, for its tile, or a plain icon. */
  icon: string | LucideIcon;
  hint?: string;
  /** Further words that find it. */
  words?: string;
  /** Its shortcut, as shown. */
  keys?: string;
  pick: () => void;
};

/** A list to pick from, opened at a point of the screen or else beside the selection. */
export type ChooserState = { title: string; prompt: string; choices: Choice[]; at?: Point };

/** Those whose label begins with the search, then those that hold it; failing both, those whose other words do. */
export function matching<T extends Pick<Choice, "label" | "hint" | "words">>(
  choices: T[],
  search: string,
): T[] {
  const place = (text = "") => text.toLowerCase().indexOf(search.trim().toLowerCase());
  const named = [
    ...choices.filter(({ label }) => place(label) === 0),
    ...choices.filter(({ label, words }) => place(label) > 0 || (place(label) < 0 && place(words) >= 0)),
  ];
  return named.length ? named : choices.filter(({ hint }) => place(hint) >= 0);
}
