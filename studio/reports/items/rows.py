"""Reads a selection of a loop's items, whether or not they have begun."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from runtime.records import ItemPath, IterationRecord
from studio.reports.items.columns import Column
from studio.reports.items.scanning import scanned
from studio.reports.items.selection import Selection
from studio.runs.models import Iteration, Run
from studio.runs.paths import path_key, under
from studio.runs.reading import LoopReader
from studio.runs.status_chunks import LENGTH, STATUS_CODES, Chunk, keys_in, read_chunks

ItemRow = tuple[Any, IterationRecord]
"""An item, and what has become of it."""


def failed_rows(run: Run, loop: str, parent: ItemPath) -> QuerySet[Iteration]:
    return Iteration.objects.filter(under(parent), run=run, loop=loop, status="failed")


class LoopRows:
    """Which items belong is settled when they are first asked for. Their records are read as they are needed."""

    def __init__(self, run: Run, selection: Selection) -> None:
        self.run, self.selection = run, selection
        self.stored = LoopReader(run.pk, selection.loop)
        wanted = selection.status or ("failed" if selection.cause else None)
        codes = {run.shown_status(status): code for status, code in STATUS_CODES.items()}
        self._code = codes.get(wanted) if wanted else None
        self._can_match = wanted is None or wanted in (["failed"] if selection.cause else codes)

    @cached_property
    def count(self) -> int:
        if self._listed is not None:
            return len(self._listed)
        if self.selection.cause:
            return self._with_cause().count()
        return sum(chunk.count_of(self._code) for chunk in self._chunks)

    def page(self, offset: int, limit: int) -> list[ItemRow]:
        start, stop = min(offset, self.count), min(offset + limit, self.count)
        if self._listed is not None:
            return self._rows(self._listed[start:stop])
        backwards = self.selection.descending
        if backwards:
            start, stop = self.count - stop, self.count - start
        if self.selection.cause:
            keys = list(self._with_cause()[start:stop])
        else:
            keys = list(islice(keys_in(self._chunks, self._code, start), stop - start))
        return self._rows(keys[::-1] if backwards else keys)

    def in_item_order(self, at_once: int) -> Iterator[list[str]]:
        """The stored paths, some at a time. Whatever the selection's order, this is the one that is quick to read."""
        keys = keys_in(self._chunks, self._code) if self._order is None else iter(sorted(self._order))
        while some := list(islice(keys, at_once)):
            yield some

    def places(self) -> Iterable[int]:
        """In the selection's order, each item's place in `in_item_order`."""
        if self._order is None:
            return range(self.count)
        places = {key: place for place, key in enumerate(sorted(self._order))}
        return map(places.__getitem__, self._order)

    def columns(self, *columns: Column) -> Iterator[list[list[Any]]]:
        """Some items at a time, their values in each of those columns."""
        for keys in self.in_item_order(LENGTH):
            yield [column.read(self.stored, keys) for column in columns]

    def at(self, path: ItemPath) -> ItemRow:
        """That item of the loop, selected or not."""
        return self._rows([path_key(path)])[0]

    def _rows(self, keys: list[str]) -> list[ItemRow]:
        items, records = dict(self.stored.items(keys)), dict(zip(sorted(keys), self.stored.records(keys), strict=True))
        return [(items.get(key), records[key]) for key in keys]

    @cached_property
    def _chunks(self) -> list[Chunk]:
        return read_chunks(self.run.pk, self.selection.loop, self.selection.parent)

    @cached_property
    def _listed(self) -> list[str] | None:
        """Every selected path in order, where no index can give a page of them."""
        if not self._can_match:
            return []
        return scanned(self.run, self.selection, self._code, self._chunks) if self.selection.needs_scan else None

    def _with_cause(self) -> "QuerySet[Iteration, str]":
        failed = failed_rows(self.run, self.selection.loop, self.selection.parent)
        return failed.filter(cause=self.selection.cause).order_by("path").values_list("path", flat=True)

    @cached_property
    def _order(self) -> list[str] | None:
        """Every selected path in order, unless the status chunks give just that."""
        if self._listed is None and (self.selection.cause or self.selection.descending):
            return scanned(self.run, self.selection, self._code, self._chunks)
        return self._listed
