"""The new rows of a list that a loop has made, also after it was sorted, filtered or joined.

List steps keep no note of where a row was, so a row is known again by its cells. One that is not known counts as new.
"""

from collections.abc import Iterator
from typing import Any

from graph.files import has_fields
from graph.plan import Plan
from graph.rows import RowLayout
from runtime.spill import SpillMap
from studio.reports.items.columns import HeaderFilter
from studio.reports.items.endings import EntryKeys
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection
from studio.reports.items.tracing import Origin
from studio.runs.models import Run
from studio.runs.reading import ENTRIES_AT_ONCE, LoopReader, aligned


def is_compared(run: Run, origin: Origin | None) -> bool:
    return bool(origin and origin.loop and origin.loop.id in run.unchanged_rows)


class NewEntries:
    """For one reading of the list, in its order."""

    def __init__(self, run: Run, plan: Plan, origin: Origin) -> None:
        assert origin.loop
        self._run, self._loop, self._origin = run, origin.loop, origin
        self._stored = LoopReader(run.pk, origin.loop.id, as_run=True)
        self._keys = EntryKeys(origin.loop, HeaderFilter(plan), origin.cut, origin.is_whole)
        self._unchanged, self._new = SpillMap[int](), SpillMap[int]()

    def read(self) -> Iterator[None]:
        """Reads the loop's items, and yields now and then so that the caller can stop."""
        if self._keys.needs_columns:
            for some in self._entries("unchanged"):
                self._keys.widen_for(row for _, row in some if has_fields(row))
                yield
        for status, counts in ("unchanged", self._unchanged), ("new", self._new):
            for some in self._entries(status):
                for key in (self._keys.of(index, row) for index, row in some):
                    counts.put(key, (counts.get(key) or 0) + 1)
                yield

    def is_unchanged(self, index: int, row: Any) -> bool:
        key = self._keys.of(index, row)
        left = self._unchanged.get(key) or 0
        if not (left and self._new.get(key)):
            return bool(left)
        # Of equal rows the first are the old ones. Their parts, after Flatten or Split text, cannot be counted off.
        self._unchanged.put(key, left - 1)
        return not self._origin.cut

    def _entries(self, status: str) -> Iterator[list[tuple[int, Any]]]:
        """The index of each such item, and what the loop gave for it unless the index is enough."""
        collect, layout = self._loop.config.get("collect", "position"), RowLayout.of(self._loop)
        for matches in LoopRows(self._run, Selection(self._loop.id, status=status)).matches():
            for start in range(0, len(matches), ENTRIES_AT_ONCE):
                keys = [key for key, _ in matches[start : start + ENTRIES_AT_ONCE]]
                if self._origin.is_whole:
                    rows: list[Any] = [None] * len(keys)
                elif collect == "row":
                    items = aligned(keys, self._stored.items(keys), None)
                    rows = list(map(layout.row, list(items), self._stored.entries_of("name", keys)))
                else:
                    rows = self._stored.entries_of(collect, keys)
                yield list(zip(map(int, keys), rows, strict=True))
