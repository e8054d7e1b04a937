"""Reads a loop's items, and what became of them, by their stored paths. Each query is short: a run may be writing."""

import json
import uuid
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from django.db.models import Q, TextField
from django.db.models.functions import Cast, Length

from runtime.records import IterationRecord
from studio.reports.items.columns import Column
from studio.runs.deltas import DeltaReader, Packed
from studio.runs.models import Iteration, SourcePage
from studio.runs.packing import ITERATION_COLUMNS, unpack_iteration
from studio.runs.paths import path_of
from studio.runs.searching import SEARCHED_LENGTH

# Pages and records may be large, so only this many are held at a time.
HELD_AT_ONCE = 50

ItemRow = tuple[Any, IterationRecord]
"""An item, and what has become of it."""


@dataclass(frozen=True)
class StoredItems:
    run_id: uuid.UUID
    loop: str

    def fields(self, keys: Sequence[str], *names: Any, **only: Any) -> Iterator[tuple[Any, ...]]:
        """The path and those columns of the items that have begun, and that `only` lets through. In item order."""
        if not keys:
            return iter(())
        first, last, wanted = min(keys), max(keys), set(keys)
        # Preparing a long list of paths costs more than reading a few rows too many.
        among = Q(path__range=(first, last)) if int(last) - int(first) < 2 * len(keys) else Q(path__in=keys)
        rows = Iteration.objects.filter(among, run=self.run_id, loop=self.loop, **only).values_list("path", *names)
        return (row for row in rows.order_by("path").iterator(HELD_AT_ONCE) if row[0] in wanted)

    def rows(self, keys: Sequence[str]) -> list[ItemRow]:
        items, deltas = dict(self.items(keys)), DeltaReader(self.run_id)
        records = {row[0]: unpack_iteration(row[1:], deltas) for row in self.fields(keys, *ITERATION_COLUMNS)}
        return [
            (items.get(key), records.get(key) or IterationRecord(self.loop, path_of(key), "queued")) for key in keys
        ]

    def steps(self, keys: Sequence[str], *names: str) -> Iterator[tuple[tuple[Any, ...], list[Packed]]]:
        """Each row of `fields` with its steps as they are stored, which is several times quicker than `rows`."""
        rows = self.fields(keys, *names, Cast("record", TextField()))
        while some := list(islice(rows, HELD_AT_ONCE)):
            # Together, since a short text takes longer to hand to the parser than to parse.
            records = json.loads(f"[{','.join([row[-1] for row in some])}]")
            yield from zip([row[:-1] for row in some], [record["steps"] for record in records], strict=True)

    def with_long_results(self, keys: Sequence[str]) -> list[str]:
        """The items whose `search` column may hold only the start of a result."""
        return [key for key, length in self.fields(keys, Length("search")) if length >= SEARCHED_LENGTH]

    def partial(self, keys: Sequence[str]) -> set[str]:
        """The items that succeeded though something inside them failed."""
        marked = self.fields(keys, "effects", status="succeeded", effects__contains='"partial"')
        return {key for key, effects in marked if effects.get("partial")}

    def column(self, keys: Sequence[str], column: Column) -> list[Any]:
        """The value of each of those items."""
        node, deltas = column.node, DeltaReader(self.run_id)
        if node is None:
            found = {key: column.part_of(item) for key, item in self.items(keys)}
        else:
            found = {
                row[0]: column.part_of(deltas.fill(step)["output"])
                for row, steps in self.steps(keys)
                for step in steps
                if step["node"] == node
            }
        return list(map(found.get, keys))

    def items(self, keys: Sequence[str]) -> Iterator[tuple[str, Any]]:
        """In any order. It leaves out those of a Count loop, and of a pass just dropped for another attempt."""
        if not keys:
            return
        keys = sorted(keys)
        pages = SourcePage.objects.filter(run=self.run_id, loop=self.loop).values_list("path", flat=True)
        first = pages.filter(path__lte=keys[0]).order_by("-path").first() or ""
        starts = list(pages.filter(path__range=(first, keys[-1])).order_by("path"))
        cuts = pairwise([*(bisect_left(keys, start) for start in starts), len(keys)])
        by_page = {start: keys[low:high] for start, (low, high) in zip(starts, cuts, strict=True) if low < high}
        for start, items in pages.filter(path__in=by_page).values_list("path", "items").iterator(HELD_AT_ONCE):
            offset = int(start)
            for key in by_page[start] if items else ():
                if (place := int(key) - offset) < len(items):
                    yield key, items[place]
