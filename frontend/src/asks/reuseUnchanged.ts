interface Page<T> {
  count: number;
  results: T[];
}

/**
 * A question never changes while it stays in a list, so its row need not be drawn again when it moves up.
 * An unchanged page must be `before` itself: one that stands in for the next passes here at every render.
 */
export function reuseUnchanged<T extends { id: string }>(
  before: Page<T> | undefined,
  page: Page<T>,
): Page<T> {
  if (!before) return page;
  const known = new Map(before.results.map((ask) => [ask.id, ask]));
  const results = page.results.map((ask) => known.get(ask.id) ?? ask);
  const same =
    page.count === before.count &&
    results.length === before.results.length &&
    results.every((ask, index) => ask === before.results[index]);
  return same ? before : { count: page.count, results };
}
