"""How each row of a list ended in the loops that made it.

A list step keeps no note of where a row was, so a row is known again by the cells that it left its loop with.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

from graph.cells.columns import bare_name
from graph.files import has_fields
from graph.plan import Plan, PlanNode
from graph.row_keys import value_digest
from graph.rows import RowLayout
from graph.values import quote
from runtime.spill import SpillMap
from runtime.steps.checkpoint import Checkpoint
from runtime.steps.subflow import Subflow
from studio.reports.items.columns import HeaderFilter
from studio.reports.items.correction_marks import STALE, marks_of, stale_reason
from studio.reports.items.export_rows import ExportRow, read_rows
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection
from studio.reports.items.tracing import Origin, loops_before, origin_of_items
from studio.runs.counts import FELL_BACK
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.runs.packing import LACKS
from studio.runs.paths import path_key
from studio.runs.reading import ENTRIES_AT_ONCE, LoopReader

Ending = tuple[str, str | None]
"""A status and an error, as in a loop's download."""
DONE: Ending = "succeeded", None


class EntryKeys:
    """By which an entry of a loop's output is known again in a list: its position, or else its cells."""

    def __init__(self, loop: PlanNode, headers: HeaderFilter, cut: frozenset[str], is_whole: bool) -> None:
        self._headers, self._is_whole = headers, is_whole
        self.cut = {bare_name(name) for field in cut for name in (field, field.partition(".")[0])}
        self.needs_columns = loop.config.get("collect") == "row" and not is_whole
        """If so, `widen_for` must first be given the entries that are to be found."""
        self._columns: set[str] = set()

    def widen_for(self, rows: Iterable[Any]) -> None:
        names = {name for row in rows for name in row}
        self._columns |= {name for name in names if bare_name(name) not in self.cut}

    def of(self, index: int, row: Any) -> str | int:
        if self._is_whole:
            return index
        if self.needs_columns and has_fields(row):
            # A lookup adds columns, and gives a null for each that a row lacks.
            row = {name: cell for name, cell in row.items() if name in self._columns and cell is not None}
        return value_digest(self._headers.item(row))


class _NotDone:
    """The items of one loop that failed, or are only partly done."""

    def __init__(self, run: Run, loop: str, cut: frozenset[str], is_whole: bool) -> None:
        plan = outline_of(run)
        self._run, self._loop, self._headers = run, plan.nodes[loop], HeaderFilter(plan)
        self.title = self._loop.title
        self._collect = self._loop.config.get("collect", "position")
        # Entries without their items' cells cannot be looked up in the loops before, so that is done here.
        self._earlier = EarlierLoops(run, plan, self._loop) if is_whole and self._collect != "row" else None
        self._keys = EntryKeys(self._loop, self._headers, cut, is_whole)
        if self._keys.needs_columns:
            self._keys.widen_for(row for _, row, _ in self._rows())
        self._found, self.has_any = SpillMap[str](), False
        for index, row, (status, error) in self._rows():
            key, ending = self._keys.of(index, row), f"{status} {error or ''}"
            if self._found.get(key) not in (None, ending):
                ending = f'{status} Rows like this one have different errors. See the table of the loop "{loop}".'
            self._found.put(key, ending)
            self.has_any = True

    def _rows(self) -> Iterator[tuple[int, Any, Ending]]:
        """Each one's position in the loop's output, and the entry that the loop gave for it."""
        selected, layout = LoopRows(self._run, Selection(self._loop.id)), RowLayout.of(self._loop)
        earlier = self._earlier if self._earlier and self._earlier.may_mark else None
        keys = (key for some in selected.matches() for key, _ in some) if earlier else selected.stored.not_done()
        # Where a result was flattened or split, a row without results was set aside, and the item alone tells the rest.
        is_result_cut = not self._keys.cut.isdisjoint(map(bare_name, layout.steps))
        while some := list(islice(keys, ENTRIES_AT_ONCE)):
            entries = selected.stored.entries_of("name" if self._collect == "row" else self._collect, some)
            read = read_rows(selected, some, [], self._headers, {})
            read = map(earlier.marked, read) if earlier else read
            for (((index, item),), _, (status, error, _), _), entry in zip(read, entries, strict=True):
                if status != "succeeded" and not (is_result_cut and (entry is None or item is None)):
                    row = layout.row(item, entry) if self._collect == "row" else entry
                    yield selected.stored.position_of(index), row, (status or "", error)

    def ending(self, index: int, row: Any) -> Ending | None:
        found = self._found.get(self._keys.of(index, row))
        if found is None:
            return None
        status, _, error = found.partition(" ")
        return status, error or None


# Each further page of a list then costs no scan.
@lru_cache(maxsize=8)
def _not_done(run: Run, stage: Hashable, loop: str, cut: frozenset[str], is_whole: bool) -> _NotDone:
    return _NotDone(run, loop, cut, is_whole)


def _stage(run: Run, loop: PlanNode) -> Hashable:
    """Changes when the loop's items may have, as when child runs are gathered, but not with a later loop's progress."""
    return run.has_ended, len(run.steps), tuple(sorted(run.loops.get(loop.id, {}).items())), run.flow.corrections_seq


def _may_have_trouble(run: Run, node: PlanNode) -> bool:
    """From the counts alone. They do not tell of a child run that is partly done."""
    if run.loops.get(node.id, {}).get("failed") or run.node_counts.get(node.id, {}).get(FELL_BACK):
        return True
    if any(step["node"] == node.id and LACKS in step for step in run.steps):
        return True
    if node.body:
        return any(_may_have_trouble(run, inner) for inner in node.body.nodes)
    return node.is_a(Subflow) or node.is_a(Checkpoint)


class Endings:
    def __init__(self, run: Run, origin: Origin) -> None:
        found = (
            _not_done(run, _stage(run, loop), loop.id, origin.cut, origin.is_whole and loop is origin.loop)
            for loop in origin.passed
        )
        self._loops = [each for each in found if each.has_any]
        self._marks = marks_of(run)
        self._whole = LoopReader(run.pk, origin.loop.id) if origin.loop and origin.is_whole else None
        self._stale = [origin.step.id] if not self._whole and origin.step.id in self._marks.stale_steps else []
        self.has_any = bool(self._loops or self._stale or (self._whole and self._marks.rows))

    def of(self, index: int, row: Any) -> Ending:
        """A failure in any loop counts before what is partly done in another."""
        endings = [ending for loop in self._loops if (ending := loop.ending(index, row))]
        return (
            min(endings, key=lambda ending: ending[0] == "partial", default=None)
            or self._after_corrections(index)
            or DONE
        )

    def _after_corrections(self, position: int) -> Ending | None:
        if self._whole and self._marks.rows:
            return self._marks.ending(self._whole.loop, path_key((self._whole.indexes[position],)))
        return (STALE, stale_reason(self._stale)) if self._stale else None

    def errors(self, index: int, row: Any) -> Iterator[str]:
        """One for each loop in which the row is not done, from the first loop."""
        for loop in reversed(self._loops):
            if ending := loop.ending(index, row):
                how = "was only partly done" if ending[0] == "partial" else "failed"
                yield f"This row {how} in the loop {quote(loop.title)}" + (f": {ending[1]}" if ending[1] else ".")


class EarlierLoops:
    """An item that succeeded is only partly done if it is a row that was not done in an earlier `collect: row` loop."""

    def __init__(self, run: Run, plan: Plan, loop: PlanNode) -> None:
        self._run, self._plan, self._loop = run, plan, plan.nodes[loop.id]
        self._troubled = [each for each in loops_before(plan, self._loop) if _may_have_trouble(run, each)]
        self.may_mark = bool(self._troubled)
        self._endings: Endings | None = None

    def errors(self, index: int, item: Any) -> list[str]:
        if not self.may_mark:
            return []
        # An item that is a list is a batch of rows, whose places in the list are not the item's.
        is_batch = isinstance(item, list)
        rows = item if is_batch else [item]
        if self._endings is None:
            origin = origin_of_items(self._run, self._plan, self._loop, rows)
            passed = tuple(each for each in origin.passed if each in self._troubled)
            self._endings = Endings(
                self._run, replace(origin, passed=passed, is_whole=origin.is_whole and not is_batch)
            )
        return list(dict.fromkeys(error for row in rows for error in self._endings.errors(index, row)))

    def marked(self, row: ExportRow) -> ExportRow:
        on_path, outputs, ending, lines = row
        if self.may_mark and ending[0] in ("succeeded", "partial") and (errors := self.errors(*on_path[-1])):
            return on_path, outputs, ["partial", _after(ending[1], errors), *ending[2:]], lines
        return row


def with_errors(shown: dict[str, Any], errors: list[str]) -> dict[str, Any]:
    """An item as the API shows it, with what `EarlierLoops` has found."""
    if not errors or shown["status"] != "succeeded":
        return shown
    return shown | {"is_partial": True, "error": _after(shown["error"], errors)}


def _after(own: str | None, errors: list[str]) -> str:
    return "\n".join(filter(None, (own, *errors)))


def endings_of(run: Run, origin: Origin | None) -> Endings | None:
    """None if no loop has made the rows, and they are not stale."""
    return Endings(run, origin) if origin and (origin.passed or origin.step.id in marks_of(run).stale_steps) else None
