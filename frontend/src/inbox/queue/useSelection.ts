import { useRef, useState } from "react";
import type { Ask } from "../../api/types";

/** The questions ticked, on this page of the list and on others. */
export function useSelection(page: Ask[]) {
  const [selected, setSelected] = useState<Ask[]>([]);
  const anchor = useRef<Ask["id"]>(undefined);
  const ids = new Set(selected.map(({ id }) => id));
  const has = ({ id }: Ask) => ids.has(id);
  const wholePage = page.length > 0 && page.every(has);

  function set(asks: Ask[], on: boolean): void {
    const others = selected.filter(({ id }) => !asks.some((ask) => ask.id === id));
    setSelected(on ? [...others, ...asks] : others);
  }

  return {
    selected,
    has,
    wholePage,
    /** With `range`, also every question from the one last toggled. */
    toggle(ask: Ask, range = false): void {
      const ends = [anchor.current, ask.id].map((end) => page.findIndex(({ id }) => id === end));
      const spans = range && !ends.includes(-1);
      set(spans ? page.slice(Math.min(...ends), Math.max(...ends) + 1) : [ask], !has(ask));
      anchor.current = ask.id;
    },
    togglePage: () => set(page, !wholePage),
    remove: (asks: Ask[]) => set(asks, false),
  };
}

export type Selection = ReturnType<typeof useSelection>;
