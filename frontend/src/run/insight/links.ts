import { type Condition, type View, viewSearch } from "../view";

/** The table of the succeeded items that meet these conditions. It keeps the choices made here, for the way back. */
export function rowsLink(
  { loop, parent, column, expected }: View,
  filter: Pick<View, "where" | "search">,
): string {
  return viewSearch({ loop, parent, column, expected, state: "succeeded", ...filter });
}

const SEARCHED = 100;

/** A text that was cut cannot be matched whole, so its beginning is searched for. */
export function matching(
  where: Record<string, Condition>,
  cutText: string | false,
): Pick<View, "where" | "search"> {
  return cutText === false ? { where } : { search: [...cutText].slice(0, SEARCHED).join("") };
}
