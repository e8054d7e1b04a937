"""Reads a loop's items in order, whether or not they have begun. Each query is short, since a run may be writing."""

import uuid
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.db.models import Q

from runtime.records import IterationRecord, Path
from studio.runs.counts import STARTED
from studio.runs.models import Iteration, Run, SourcePage
from studio.runs.packing import ITERATION_COLUMNS, unpack_iteration
from studio.runs.paths import WIDTH, last_key_under, path_key, path_of, under

ROWS_AT_ONCE = 200
LETTERS = {"succeeded": "s", "failed": "f", "running": "r", "waiting": "w"}

ItemRow = tuple[Any, IterationRecord]
"""An item, and what has become of it."""


def next_records(
    run_id: uuid.UUID, loop: str, parent: Path, after: Path, with_steps: bool = True
) -> tuple[list[IterationRecord], Path | None]:
    """Some more rows of one pass, and where to go on if there may be others. Begin with `after` as `parent`."""
    rows = Iteration.objects.filter(run=run_id, loop=loop, path__gt=path_key(after), path__lte=last_key_under(parent))
    columns = ITERATION_COLUMNS if with_steps else ITERATION_COLUMNS[:-1]
    records = [unpack_iteration(row) for row in rows.order_by("path").values_list(*columns)[:ROWS_AT_ONCE]]
    return records, records[-1].path if len(records) == ROWS_AT_ONCE else None


class LoopRows:
    """One loop's items, in all its passes or in those under `parent`."""

    def __init__(self, run: Run, loop: str, parent: Path = ()) -> None:
        self.run, self.loop = run, loop
        self.begun = Iteration.objects.filter(under(parent), run=run, loop=loop)
        self.pages = SourcePage.objects.filter(under(parent), run=run, loop=loop)
        self._page: tuple[Path, list[Any] | None, int] = ((), None, 0)

    def select(self, status: str | None, cause: str | None, offset: int, limit: int) -> tuple[int, list[ItemRow]]:
        """How many items match, and those in the window."""
        if status in STARTED or cause:
            matching = self.begun.filter(Q(status=status) if status else Q(), Q(cause=cause) if cause else Q())
            count = matching.count()
            keys = list(matching.order_by("path").values_list("path", flat=True)[min(offset, count) :][:limit])
        elif status is None:
            spans = self._spans()
            count, keys = sum(length for _, length in spans), list(islice(_keys(spans, offset), limit))
        elif status == self.run.shown_status("queued"):
            started = set(self.begun.filter(status__in=STARTED).values_list("path", flat=True))
            idle = [key for key in _keys(self._spans()) if key not in started]
            count, keys = len(idle), idle[offset : offset + limit]
        else:
            count, keys = 0, []
        return count, list(self._rows(keys))

    def __iter__(self) -> Iterator[ItemRow]:
        keys = _keys(self._spans())
        while some := list(islice(keys, ROWS_AT_ONCE)):
            yield from self._rows(some)

    def letters(self) -> str:
        """One for each item's state."""
        statuses = dict(self.begun.values_list("path", "status"))
        return "".join(LETTERS.get(statuses.get(key, ""), "q") for key in _keys(self._spans()))

    def _spans(self) -> list[tuple[str, int]]:
        """Each page's first path and length. A list that is still being stored has no first page, and is left out."""
        spans = list(self.pages.order_by("path").values_list("path", "count"))
        whole = {key[:-WIDTH] for key, _ in spans if not int(key[-WIDTH:])}
        return [span for span in spans if span[0][:-WIDTH] in whole]

    def _rows(self, keys: list[str]) -> Iterator[ItemRow]:
        stored = Iteration.objects.filter(run=self.run, loop=self.loop, path__in=keys).values_list(*ITERATION_COLUMNS)
        records = {row[1]: unpack_iteration(row) for row in stored}
        for key in keys:
            record = records.get(key) or IterationRecord(self.loop, path_of(key), "queued")
            yield self._item(record.path), record

    def _item(self, path: Path) -> Any:
        start, items, count = self._page
        if not (start and start[:-1] == path[:-1] and 0 <= path[-1] - start[-1] < count):
            pages = SourcePage.objects.filter(run=self.run, loop=self.loop, path__lte=path_key(path))
            page = pages.order_by("-path").first()
            if page is None or page.path[:-WIDTH] != path_key(path[:-1]):
                # The loop has just dropped this pass, to make another attempt.
                return None
            start, items, count = self._page = path_of(page.path), page.items, page.count
        return items[path[-1] - start[-1]] if items else None


def _keys(spans: Iterable[tuple[str, int]], skip: int = 0) -> Iterator[str]:
    for key, count in spans:
        parent, first = key[:-WIDTH], int(key[-WIDTH:])
        for index in range(first + skip, first + count):
            yield parent + str(index).zfill(WIDTH)
        skip = max(0, skip - count)
