"""Knowing a corrected row again, and telling whether what goes into its step has changed.

A correction goes to the item that has its row's identity. A new export of a sheet changes every identity if it adds a
column or a date, so a row that is no longer in the list is looked for by its cells.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from graph.cells.columns import bare_name
from graph.cells.dates import date_readings
from graph.files import as_unnamed, has_fields
from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.row_keys import cell_as_text, text_digest
from graph.spellings import has_number_column, respelled
from graph.templates import Reference
from graph.wiring import element_name

DIGEST_LENGTH = 12
# A cell that more corrected rows than this share, such as a country, is no way to find one of them.
MOST_SHARING = 20
# In a shorter list, a date that all rows share may as well be their own as the export's.
FEWEST_ROWS = 3
# Stands for the one cell of an item that has no columns.
WHOLE = ""
# Follows the digest of a cell that is known to be a number.
NUMBER = "#"

Cells = Mapping[str, str]
"""By column, a digest of each of an item's cells whatever its numbers' spelling, and after it what tells that."""


def digest_of(value: Any) -> str:
    """The same for a cell from a workbook and from CSV, and for a file under another name."""
    is_plain = isinstance(value, str | int | float | None)
    text = cell_as_text(value) if is_plain else json.dumps(as_unnamed(value), sort_keys=True, default=str)
    return text_digest(json.dumps(text))[:DIGEST_LENGTH]


def cells_of(item: Any, index: int, number_columns: Collection[str]) -> Cells:
    """A pass of a Count loop has only its index."""
    cells = item if has_fields(item) and item else {WHOLE: index if item is None else item}
    return {name: _cell_digest(name, cell, number_columns) for name, cell in cells.items()}


def _cell_digest(name: str, cell: Any, number_columns: Collection[str]) -> str:
    is_number = type(cell) in (int, float) or has_number_column({name: cell}, number_columns)
    plain = respelled(cell)
    return digest_of(plain) + NUMBER * is_number + ("" if plain == cell else digest_of(cell))


def _is_same(one: str, other: str) -> bool:
    return one == other or (_value(one) == _value(other) and (NUMBER in one) != (NUMBER in other))


def _value(digest: str) -> str:
    return digest[:DIGEST_LENGTH]


class ItemMark(NamedTuple):
    """What a correction knows of its row, or of an item around it."""

    identity: str
    number: int
    cells: Cells

    def beside(self, cells: Cells) -> Cells:
        """Its own cells for the columns of those, also where one has been renamed. A new column is left out.

        A cell that has stayed the same is given as it is spelled now.
        """
        moved = {_value(digest): digest for name, digest in self.cells.items() if name not in cells}
        own = {name: self.cells.get(name) or moved.get(_value(now)) for name, now in cells.items()}
        return {name: cells[name] if _is_same(was, cells[name]) else was for name, was in own.items() if was}


class Reads:
    """The columns that some steps read of one loop's item."""

    def __init__(self, keys: Iterable[str | None]) -> None:
        """None stands for the whole item."""
        self._names = {key and bare_name(key) for key in keys}

    @classmethod
    def of(cls, plan: Plan, loop: PlanNode, readers: Iterable[PlanNode]) -> "Reads":
        assert loop.body
        if loop.is_batch:
            names = {read.name for each in readers for read in each.references()}
            return cls(column for name, column in loop.body.input_columns.items() if name in names)
        element = element_name(loop)
        inside = (each for each in readers if _loop_named(plan, each, element) is loop)
        return cls.through((read for each in inside for read in each.references()), element)

    @classmethod
    def through(cls, references: Iterable[Reference], element: str | None) -> "Reads":
        return cls(key for read in references if read.name == element for key, _ in read.keys or [(None, False)])

    def names(self, column: str) -> bool:
        """Whether it is read by its name, and not only as part of the whole item."""
        return bare_name(column) in self._names

    def __contains__(self, column: str) -> bool:
        return None in self._names or (bool(self._names) if column == WHOLE else bare_name(column) in self._names)


def _loop_named(plan: Plan, reader: PlanNode, element: str | None) -> PlanNode | None:
    return next((loop for loop in plan.loops_around(reader) if element_name(loop) == element), None)


class StepInput:
    """What goes into a step, directly or by way of the steps that it reads."""

    def __init__(self, plan: Plan, node: PlanNode) -> None:
        readers = [node, *providers(plan, node, given_items=True)]
        self.loops = list(plan.loops_around(node))[::-1]
        self.columns = [Reads.of(plan, loop, readers) for loop in self.loops]
        self.names = {read.name for each in readers for read in each.references()}

    def changed(self, marks: Sequence[ItemMark], cells: Sequence[Cells], changed_inputs: Collection[str]) -> list[str]:
        """Its columns and inputs that are not as they were. `marks` and `cells` go from the outermost loop inwards."""
        columns = [
            (element_name(loop) or "item") if name == WHOLE else name
            for loop, read, mark, now in zip(self.loops, self.columns, marks, cells, strict=False)
            for name, was in mark.beside(now).items()
            if was != now[name] and name in read
        ]
        return columns + sorted(self.names.intersection(changed_inputs))


class GoneRows:
    """Finds what has become of some rows of a loop, in a list that no longer has their identities.

    An item is such a row if it has the row's key. Without a key it must have over half of the row's columns, and the
    same cells in them, but for an export's date: one that no step of the loop reads, and that is the same throughout.
    """

    def __init__(self, plan: Plan, loop: PlanNode, marks: Iterable[ItemMark], number_columns: Collection[str]) -> None:
        assert loop.body
        self._number_columns = number_columns
        self._key, self._marks = loop.key, {mark.identity: mark for mark in marks}
        self._in_key = Reads.through(loop.key.references, loop.key.element) if loop.key else Reads(())
        # The cell that an inner loop goes through is in no mark.
        self._read = Reads.of(plan, loop, loop.body.walk())
        self._by_cell: dict[str, list[str]] = defaultdict(list)
        for mark in self._marks.values():
            for digest in set(map(_value, mark.cells.values())):
                self._by_cell[digest].append(mark.identity)

    def candidates(self, item: Any, cells: Cells) -> Iterator[tuple[str, frozenset[str]]]:
        """The identity of each row that this item may be, with the columns that would have to be the export's."""
        sharing = (self._by_cell.get(_value(digest), ()) for digest in cells.values())
        key = [name for name in cells if name in self._in_key] if self._key and self._key.of(item) else None
        for identity in {each for some in sharing if len(some) <= MOST_SHARING for each in some}:
            mark = self._marks[identity]
            was = mark.beside(cells)
            differing = frozenset(name for name in was if was[name] != cells[name])
            if key:
                is_like, differing = all(was.get(name) == cells[name] for name in key), frozenset()
            else:
                is_like = 2 * len(was) > len(mark.cells) and len(differing) < len(was)
            if is_like and all(name not in self._read and is_date(item[name]) for name in differing):
                yield identity, differing

    def found_in(self, rows: Iterable[tuple[int, str, Any]]) -> dict[str, str]:
        """By each one's old identity, its new one. `rows` is the whole list: each item's index, identity and value."""
        found: dict[str, list[tuple[int, str, frozenset[str]]]] = defaultdict(list)
        uniform: dict[str, str] = {}
        count, still_there = 0, set[str]()
        for count, (index, identity, item) in enumerate(rows, 1):
            cells = cells_of(item, index, self._number_columns)
            uniform = dict(cells) if count == 1 else {name: it for name, it in uniform.items() if cells.get(name) == it}
            if identity in self._marks:
                still_there.add(identity)
            for old, differing in self.candidates(item, cells):
                if differing <= uniform.keys() and len(found[old]) < MOST_SHARING:
                    found[old].append((index, identity, differing))
        heirs: dict[str, str] = {}
        taken = set[tuple[str, str]]()
        for mark in (self._marks[old] for old in sorted(found.keys() - still_there, key=self._place)):
            may_differ, twins = uniform.keys() if count >= FEWEST_ROWS else set(), json.dumps(mark.cells)
            # Equal rows are told apart by their places.
            free = [
                (abs(index - mark.number), identity)
                for index, identity, differing in found[mark.identity]
                if differing <= may_differ and (twins, identity) not in taken
            ]
            if free:
                heirs[mark.identity] = min(free)[1]
                taken.add((twins, heirs[mark.identity]))
        return heirs

    def _place(self, identity: str) -> tuple[int, str]:
        return self._marks[identity].number, identity


def export_dates(rows: Sequence[Any], read: Reads) -> frozenset[str]:
    """The columns that hold an export's date: one that is not read, and that is the same throughout. It may block."""
    first = rows[0] if len(rows) >= FEWEST_ROWS else None
    dates = (
        {name: cell for name, cell in first.items() if name not in read and is_date(cell)}
        if isinstance(first, dict)
        else {}
    )
    for row in rows if dates else ():
        dates = {name: cell for name, cell in dates.items() if isinstance(row, dict) and row.get(name) == cell}
        if not dates:
            break
    return frozenset(dates)


def is_date(cell: Any) -> bool:
    return isinstance(cell, str) and any(date_readings(cell.strip()))
