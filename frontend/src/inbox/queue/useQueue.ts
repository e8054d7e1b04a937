import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import type { Reply } from "../../api/asks";
import type { Ask } from "../../api/types";
import { useOutbox } from "../../asks/outbox";
import { asksQuery, PAGE_SIZE, POLL_MS } from "../../asks/queries";
import { answerWithUndo, useUndoable } from "../undo";
import { around, following } from "./order";

/** A loop that takes its items in turn asks its next question a moment after each answer. */
const EAGER = { forMs: 10_000, everyMs: 300 };

interface Place {
  offset: number;
  /** Held by value: only the person changes it, so no poll can slip another question under their finger. */
  shown?: Ask;
  /** The row to show once the page has come. */
  row?: number;
}

const placeOf = (position: number): Place => ({
  offset: position - (position % PAGE_SIZE),
  row: position % PAGE_SIZE,
});

/** One page of the open questions, and the one that is being looked at. */
export function useQueue(run: string | undefined, start: number) {
  const [{ offset, shown, row = 0 }, setPlace] = useState(placeOf(start));
  const { unsent, sentAt } = useOutbox();
  const { data, error, isPlaceholderData } = useQuery({
    ...asksQuery({ status: "open", run, offset, limit: PAGE_SIZE }),
    placeholderData: keepPreviousData,
    refetchInterval: () => (!shown && Date.now() - sentAt < EAGER.forMs ? EAGER.everyMs : POLL_MS),
  });
  const undoable = useUndoable().undoable.flatMap(({ answers }) => answers.map(([ask]) => ask));
  const given = new Set([...unsent, ...undoable].map(({ id }) => id));
  const asks = data?.results.filter(({ id }) => !given.has(id)) ?? [];
  const count = data && data.count - (data.results.length - asks.length);
  const current = data !== undefined && !isPlaceholderData;

  if (current && !shown && asks.length > 0) setPlace({ offset, shown: asks[row] ?? asks.at(-1) });
  else if (current && offset > 0 && offset >= data.count) setPlace({ ...placeOf(0), shown });

  const show = (ask: Ask | undefined) => setPlace({ offset, shown: ask });
  const gone = current && shown !== undefined && !asks.some(({ id }) => id === shown.id);
  return {
    asks,
    count,
    offset,
    error,
    shown,
    /** Only on the first page can a question not simply have moved up to the page before. */
    closed: gone && offset === 0,
    show,
    turnTo: (position: number) => setPlace(placeOf(position)),
    move(step: 1 | -1): void {
      if (!shown) return;
      const { before, after } = around(asks, shown);
      const neighbour = step > 0 ? after[0] : before.at(-1);
      const position = step > 0 ? offset + PAGE_SIZE : offset - 1;
      if (neighbour) show(neighbour);
      else if (position >= 0 && position < (count ?? 0)) setPlace(placeOf(position));
      else if (gone) show(undefined);
    },
    answer(answers: [Ask, Reply][]): void {
      answerWithUndo(answers);
      const ids = answers.map(([{ id }]) => id);
      show(shown && following(asks, shown, ids));
    },
  };
}

export type Queue = ReturnType<typeof useQueue>;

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
