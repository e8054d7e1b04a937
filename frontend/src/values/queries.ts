import { queryOptions } from "@tanstack/react-query";
import { getValue, type Place } from "../api/values";
import { withExcerpts } from "./parts";

export const PAGE_ROWS = 50;

/** The value at that place. For a list, it is the page at `offset`, and `count` is the length of the whole. */
export function valueQuery(place: Place, offset = 0, headers = false) {
  return queryOptions({
    queryKey: ["value", place, offset, headers],
    async queryFn() {
      const page = await getValue(place, { offset, limit: PAGE_ROWS, headers });
      return { value: withExcerpts(page), count: page.count, sheet: page.sheet, offset };
    },
    // A step's value never changes once it is there.
    staleTime: "static",
    gcTime: 10_000,
    structuralSharing: false,
  });
}
