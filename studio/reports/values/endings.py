"""How each row of a list ended in the loops that made it.

A list step keeps no note of where a row was, so a row is known again by the cells that it left its loop with.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from graph.cells.columns import bare_name
from graph.row_keys import value_digest
from graph.rows import RowLayout
from runtime.spill import SpillMap
from studio.execution.starting.run_requests import outline_of
from studio.reports.items.columns import HeaderFilter, has_fields
from studio.reports.items.export import read_rows
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection
from studio.reports.values.origins import Origin
from studio.runs.models import Run
from studio.runs.reading import ENTRIES_AT_ONCE

Ending = tuple[str, str | None]
"""A status and an error, as in a loop's download."""
DONE: Ending = "succeeded", None


class _NotDone:
    """The items of one loop that failed, or are only partly done."""

    def __init__(self, run: Run, loop: str, cut: frozenset[str], is_whole: bool) -> None:
        plan = outline_of(run)
        self._run, self._loop, self._headers, self._is_whole = run, plan.nodes[loop], HeaderFilter(plan), is_whole
        self._collect = self._loop.config.get("collect", "position")
        self._cut = {bare_name(name) for field in cut for name in (field, field.partition(".")[0])}
        self._columns: set[str] = set()
        if self._collect == "row" and not is_whole:
            names = {name for _, row, _ in self._rows() for name in row}
            self._columns = {name for name in names if bare_name(name) not in self._cut}
        self._found, self.has_any = SpillMap[str](), False
        for index, row, (status, error) in self._rows():
            key, ending = self._key(index, row), f"{status} {error or ''}"
            if self._found.get(key) not in (None, ending):
                ending = f'{status} Rows like this one have different errors. See the table of the loop "{loop}".'
            self._found.put(key, ending)
            self.has_any = True

    def _rows(self) -> Iterator[tuple[int, Any, Ending]]:
        """Each one's index, and the entry that the loop gave for it."""
        selected, layout = LoopRows(self._run, Selection(self._loop.id)), RowLayout.of(self._loop)
        keys = selected.stored.not_done()
        # Where a result was flattened or split, a row without results was set aside, and the item alone tells the rest.
        is_result_cut = not self._cut.isdisjoint(map(bare_name, layout.steps))
        while some := list(islice(keys, ENTRIES_AT_ONCE)):
            entries = selected.stored.entries_of("name" if self._collect == "row" else self._collect, some)
            read = read_rows(selected, some, [], self._headers, {})
            for (((index, item),), _, (status, error), _), entry in zip(read, entries, strict=True):
                if not (is_result_cut and (entry is None or item is None)):
                    row = layout.row(item, entry) if self._collect == "row" else entry
                    yield index, row, (status or "", error)

    def _key(self, index: int, row: Any) -> str | int:
        if self._is_whole:
            return index
        if self._collect == "row" and has_fields(row):
            # A lookup adds columns, and gives a null for each that a row lacks.
            row = {name: cell for name, cell in row.items() if name in self._columns and cell is not None}
        return value_digest(self._headers.item(row))

    def ending(self, index: int, row: Any) -> Ending | None:
        found = self._found.get(self._key(index, row))
        if found is None:
            return None
        status, _, error = found.partition(" ")
        return status, error or None


# Each further page of a list then costs no scan. `seq` changes with the run.
@lru_cache(maxsize=4)
def _not_done(run: Run, seq: int, loop: str, cut: frozenset[str], is_whole: bool) -> _NotDone:
    return _NotDone(run, loop, cut, is_whole)


class Endings:
    def __init__(self, run: Run, origin: Origin) -> None:
        found = (
            _not_done(run, run.seq, loop.id, origin.cut, origin.is_whole and loop is origin.loop)
            for loop in origin.passed
        )
        self._loops = [each for each in found if each.has_any]
        self.has_any = bool(self._loops)

    def of(self, index: int, row: Any) -> Ending:
        """A failure in any loop counts before what is partly done in another."""
        endings = [ending for loop in self._loops if (ending := loop.ending(index, row))]
        return min(endings, key=lambda ending: ending[0] == "partial", default=DONE)


def endings_of(run: Run, origin: Origin | None) -> Endings | None:
    """None if no loop has made the rows."""
    return Endings(run, origin) if origin and origin.passed else None
