import { useMemo, useState } from "react";
import type { ColumnChoices } from "../../api/columns";
import type { ItemQuery } from "../../api/runs";
import type { Run } from "../../api/types";
import { arranged } from "./arrangement";
import { type Column, countLeftOut, growColumns, growLists, type ListColumn, realColumns } from "./columns";
import { useRows } from "./useRowWindow";

/** Their keys go into the address of each page. */
const MOST_ASKED_FOR = 100;

/** The rows at those positions, and the columns of all that have been fetched, as `choices` arrange them. */
export function useColumns(
  run: Run,
  query: ItemQuery,
  positions: number[],
  choices: ColumnChoices | undefined,
) {
  const [named, setNamed] = useState("");
  const [also, setAlso] = useState<string[]>([]);
  const fetched = useRows(
    run.id,
    { ...query, ...(named && { columns: named }), ...(also.length && { also }) },
    positions,
  );

  const [known, setKnown] = useState<Column[]>([]);
  const [unnested, setUnnested] = useState(query.unnest);
  const grown = growColumns(unnested === query.unnest ? known : [], fetched.pages, run.outline, also);
  if (grown !== known) setKnown(grown);
  if (unnested !== query.unnest) setUnnested(query.unnest);
  const [knownLists, setKnownLists] = useState<ListColumn[]>([]);
  const lists = growLists(knownLists, fetched.pages, run.outline);
  if (lists !== knownLists) setKnownLists(lists);

  // Kept while pages load, so that the table holds still.
  const [leftOut, setLeftOut] = useState(0);
  const missing = countLeftOut(grown, fetched.pages);
  if (missing > leftOut) setLeftOut(missing);
  // A column that was chosen is shown, however many come before it.
  if (missing && choices && !named && also.length < MOST_ASKED_FOR) {
    const had = new Set([...also, ...grown.map(({ key }) => key), "status", "error", "outer"]);
    const chosen = Object.keys({ ...choices.names, ...choices.shown });
    const lacking = chosen.filter((key) => choices.shown[key] !== false && !had.has(key));
    if (lacking.length) setAlso([...also, ...lacking].slice(0, MOST_ASKED_FOR));
  }

  const all = useMemo(() => (choices ? arranged(realColumns(grown), choices) : []), [grown, choices]);
  return {
    fetched,
    /** Hidden ones too. */
    all,
    columns: useMemo(() => all.filter(({ isShown }) => isShown), [all]),
    lists: lists.map((list) => ({ ...list, name: choices?.names[list.key] ?? list.name })),
    leftOut,
    named,
    findColumns(name: string): void {
      setNamed(name);
      setKnown([]);
      setLeftOut(0);
    },
  };
}
