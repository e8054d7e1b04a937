"""Reads a loop's items, and what became of them, by their stored paths. Each query is short: a run may be writing."""

import uuid
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from runtime.records import IterationRecord
from studio.runs.columns import Column
from studio.runs.models import Iteration, SourcePage
from studio.runs.packing import ITERATION_COLUMNS, packed_outputs, unpack_iteration
from studio.runs.paths import WIDTH, path_of

# Pages and records may be large, so only this many are held at a time.
HELD_AT_ONCE = 50

ItemRow = tuple[Any, IterationRecord]
"""An item, and what has become of it."""


@dataclass(frozen=True)
class StoredItems:
    run_id: uuid.UUID
    loop: str

    def begun(self, keys: Sequence[str]) -> QuerySet[Iteration]:
        return Iteration.objects.filter(run=self.run_id, loop=self.loop, path__in=keys)

    def rows(self, keys: Sequence[str]) -> list[ItemRow]:
        items = dict(self.items(keys))
        records = {row[1]: unpack_iteration(row) for row in self.begun(keys).values_list(*ITERATION_COLUMNS)}
        return [
            (items.get(key), records.get(key) or IterationRecord(self.loop, path_of(key), "queued")) for key in keys
        ]

    def cells(self, keys: Sequence[str], columns: Sequence[Column]) -> dict[str, list[Any]]:
        """Each item's value in those columns. It reads no more than they need."""
        cells: dict[str, list[Any]] = {key: [None] * len(columns) for key in keys}
        if own := [each for each in enumerate(columns) if each[1].node is None]:
            for key, item in self.items(keys):
                for place, column in own:
                    cells[key][place] = column.value(item, {})
        if results := [each for each in enumerate(columns) if each[1].node is not None]:
            for key, record in self.begun(keys).values_list("path", "record").iterator(HELD_AT_ONCE):
                outputs = packed_outputs(record)
                for place, column in results:
                    cells[key][place] = column.value(None, outputs)
        return cells

    def items(self, keys: Sequence[str]) -> Iterator[tuple[str, Any]]:
        """In any order. It leaves out those of a Count loop, and of a pass just dropped for another attempt."""
        if not keys:
            return
        pages = SourcePage.objects.filter(run=self.run_id, loop=self.loop).values_list("path", flat=True)
        first = pages.filter(path__lte=min(keys)).order_by("-path").first() or ""
        starts = list(pages.filter(path__range=(first, max(keys))).order_by("path"))
        by_page: dict[str, list[str]] = {}
        for key in keys if starts else ():
            by_page.setdefault(starts[bisect_right(starts, key) - 1], []).append(key)
        for start, items in pages.filter(path__in=by_page).values_list("path", "items").iterator(HELD_AT_ONCE):
            parent, offset = start[:-WIDTH], int(start[-WIDTH:])
            for key in by_page[start] if items else ():
                if key.startswith(parent) and 0 <= (place := int(key[-WIDTH:]) - offset) < len(items):
                    yield key, items[place]
