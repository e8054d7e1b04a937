"""Keeps a table that every item searches from being gone through for every item.

An index only narrows a table to candidates. The usual test then decides among those, so the answer and any error
are those of a full scan.
"""

import threading
from array import array
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from graph.cells import CellError, read_number
from graph.cells.comparing import buckets_of
from graph.cells.notation import current_notation
from graph.datasets import Appended, Dataset, exclusively
from graph.large_values import LARGE_ENTRIES, facts_about, for_random_reads, gather, is_large, lock_of, once
from graph.templates.errors import FillError
from graph.templates.keys import attribute_reader

# Indexing a list in memory costs about as much as this many scans. In storage, the reading is most of either.
_SCANS_IN_MEMORY, _SCANS_IN_STORAGE = 8, 1
_MOST_GROUPED = 100_000
_NONE = -1
_NOT_CELLS = (list, dict, Dataset)

Filter = Callable[[Any, Callable[[str], Any]], Any]


def remembering(apply: Filter) -> Filter:
    """For a filter with fixed arguments: the second time that it gets the same large value, its result is kept.

    So `text | from_json` or `table | map(attribute="id")` gives every item one and the same list, which is indexed.
    """

    def remembered(value: Any, lookup: Callable[[str], Any]) -> Any:
        if not is_large(value):
            return apply(value, lookup)
        facts, key = facts_about(value), (apply, current_notation())
        if kept := facts.get(key):
            return kept[0]
        result = apply(value, lookup)
        if result is not value:
            facts[key] = (result,) if key in facts else ()
        return result

    return remembered


def candidates(table: Sequence[Any], attribute: str | int | None, wanted: list[Any]) -> Sequence[Any]:
    """In order, at least those entries whose cell equals a wanted value, or makes reading or comparing it fail."""
    if len(table) < LARGE_ENTRIES or len(wanted) > len(table) or any(isinstance(each, _NOT_CELLS) for each in wanted):
        return table
    facts = table.shared_facts if isinstance(table, Appended) else facts_about(table)
    key = _Index, attribute, current_notation()
    index: _Index = facts.get(key) or facts.setdefault(key, _Index(attribute))
    index.scans += 1
    is_stored = isinstance(table, Dataset) and table.blocks
    if index.scans <= (_SCANS_IN_STORAGE if is_stored else _SCANS_IN_MEMORY):
        return table
    spelled = repr(wanted)
    if (group := index.groups.get(spelled)) is not None:
        return group
    with exclusively(index.lock):
        source = table
        if is_stored:
            with exclusively(lock_of(table)):
                source = once(for_random_reads, table)
        index.cover(source)
        positions = sorted(at for at in set(index.positions(wanted)) if at < len(table))
        found = gather(map(source.__getitem__, positions), table)
        if is_large(found) and not isinstance(table, Appended) and index.grouped < _MOST_GROUPED:
            index.groups[spelled] = found
            index.grouped += len(found)
    return found


class _Index:
    """A hash table from `buckets_of` a cell to positions. As arrays it takes a fifth of the memory of a dict."""

    def __init__(self, attribute: str | int | None) -> None:
        self.scans = 0
        self.lock = threading.Lock()
        self.groups: dict[str, Sequence[Any]] = {}
        """The candidates for values that many rows have, such as a country. `grouped` counts them."""
        self.grouped = 0
        self._read = attribute_reader(attribute)
        self._covered = 0
        self._hashes, self._positions = array("q"), array("i")
        self._next = array("i")
        """For each link, the one before it in the same slot."""
        self._slots = array("i", [_NONE])
        # A scan ends at its first error, so the first of each sort is the only one that matters.
        self._unreadable: int | None = None
        self._ambiguous: int | None = None
        self._number: int | None = None

    def cover(self, table: Sequence[Any]) -> None:
        """Takes in the entries that are new: all of them, unless the list has grown or `WouldBlock` cut this short."""
        if self._unreadable is not None or self._covered >= len(table):
            return
        if len(table) > len(self._slots):
            self._resize(2 * len(table))
        new = range(self._covered, len(table))
        for entry in table.at(new) if isinstance(table, Dataset) else map(table.__getitem__, new):
            try:
                cell = self._read(entry)
            except (FillError, CellError):
                self._unreadable = self._covered
                return
            if not isinstance(cell, _NOT_CELLS):
                self._add(cell)
            self._covered += 1

    def _add(self, cell: Any) -> None:
        if self._ambiguous is None and _is_ambiguous(cell):
            self._ambiguous = self._covered
        if self._number is None and type(cell) in (int, float):
            self._number = self._covered
        for code in set(map(hash, buckets_of(cell))):
            self._hashes.append(code)
            self._positions.append(self._covered)
            self._link(code)

    def _link(self, code: int) -> None:
        slot = code % len(self._slots)
        self._next.append(self._slots[slot])
        self._slots[slot] = len(self._next) - 1

    def _resize(self, slots: int) -> None:
        # An odd size spreads numbers that are multiples of a power of two, whose hashes are the numbers themselves.
        self._slots, self._next = array("i", [_NONE]) * (slots | 1), array("i")
        for code in self._hashes:
            self._link(code)

    def positions(self, wanted: list[Any]) -> Iterator[int]:
        for each in wanted:
            yield from self._positions_of(each)
        if self._unreadable is not None:
            yield self._unreadable

    def _positions_of(self, wanted: Any) -> Iterator[int]:
        for code in set(map(hash, buckets_of(wanted))):
            link = self._slots[code % len(self._slots)]
            while link != _NONE:
                if self._hashes[link] == code:
                    yield self._positions[link]
                link = self._next[link]
        # Text is read as a number only beside one, and that fails if the text has two readings.
        beside = self._ambiguous if type(wanted) in (int, float) else self._number if _is_ambiguous(wanted) else None
        if beside is not None:
            yield beside


def _is_ambiguous(cell: Any) -> bool:
    try:
        if isinstance(cell, str):
            read_number(cell)
    except CellError:
        return True
    return False
