"""Reads a selection of a loop's items, whether or not they have begun."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from runtime.records import ItemPath, IterationRecord
from studio.reports.items.scanning import Match, Matcher, kept_scan
from studio.reports.items.selection import Selection
from studio.runs.models import Iteration, Run
from studio.runs.paths import path_key, under
from studio.runs.reading import LoopReader
from studio.runs.status_chunks import KINDS, count_items, in_groups, keys_in

ItemRow = tuple[Any, IterationRecord]
"""An item, and what has become of it."""


def failed_rows(run: Run, loop: str, parent: ItemPath) -> QuerySet[Iteration]:
    return Iteration.objects.filter(under(parent), run=run, loop=loop, status="failed")


class LoopRows:
    def __init__(self, run: Run, selection: Selection) -> None:
        self.run, self.selection = run, selection
        self.stored = LoopReader(run.pk, selection.loop)
        self._code = selection.code_in(run)

    def count(self) -> int:
        selection = self.selection
        if not selection.can_match(self.run):
            return 0
        if selection.needs_scan:
            return self.page(0, 0)[0]
        if selection.cause:
            return self._with_cause().count()
        codes = KINDS.get(selection.status or "") or self._code or ""
        return count_items(self.run.pk, selection.loop, selection.parent, codes)

    def page(self, offset: int, limit: int) -> tuple[int, list[str]]:
        """How many items are selected, and the stored paths of some, in the selection's order.

        Of a selection that unnests a list, these are its lines and their keys.
        """
        selection, backwards = self.selection, self.selection.descending
        if not selection.can_match(self.run):
            return 0, []
        if selection.needs_scan:
            return kept_scan(self.run, selection).page(self.run, backwards, offset, limit)
        count = self.count()
        start, stop = min(offset, count), min(offset + limit, count)
        if backwards:
            start, stop = count - stop, count - start
        if selection.cause:
            keys = list(self._with_cause()[start:stop])
        else:
            keys = list(islice(keys_in(selection.chunks_in(self.run), self._code, start), stop - start))
        return count, keys[::-1] if backwards else keys

    def lines_before(self, path: ItemPath) -> int:
        """Where the item's first line is, in a selection that unnests a list and keeps the items' order."""
        return kept_scan(self.run, self.selection).rows_before(self.run, path_key(path))

    def matches(self) -> Iterator[list[Match]]:
        """All of them, some at a time. They come in item order, which reads quickest, whatever the selection's."""
        if self.selection.can_match(self.run):
            matcher = Matcher(self.run, self.selection)
            yield from map(matcher.matches, in_groups(matcher.chunks()))

    def rows(self, keys: list[str], *, with_settings: bool = True) -> list[ItemRow]:
        """Those items of the loop, selected or not, whole and in that order."""
        found = dict(zip(sorted(keys), self.stored.records(keys, with_settings=with_settings), strict=True))
        items = dict(self.stored.items(keys))
        return [(items.get(key), found[key]) for key in keys]

    def at(self, path: ItemPath) -> ItemRow:
        return self.rows([path_key(path)])[0]

    def _with_cause(self) -> "QuerySet[Iteration, str]":
        failed = failed_rows(self.run, self.selection.loop, self.selection.parent)
        return failed.filter(cause=self.selection.cause).order_by("path").values_list("path", flat=True)
