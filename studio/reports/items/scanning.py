"""Searching and sorting, which must read every item.

What a scan found is kept for the pages that follow. While the run moves, only the chunks that changed are read again.
"""

import threading
import uuid
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress
from operator import itemgetter
from typing import Any

from graph.cells import Notation, rank
from graph.cells.comparing import BLANK, NUMBER, TEXT, Rank
from studio.fields import storable
from studio.reports.items.columns import Column
from studio.reports.items.selection import Selection
from studio.runs.models import Run
from studio.runs.reading import LoopReader, StoredSteps
from studio.runs.searching import folded, item_text
from studio.runs.status_chunks import BY_URGENCY, LENGTH, Chunk

# About 200 bytes for each. The latest scan is kept whatever its size.
MOST_KEPT_ITEMS, MOST_KEPT_SCANS = 500_000, 32
SORTED_LENGTH = 100

UNRANKED: Rank = BLANK, 0
Match = tuple[Rank, str]


class Scan:
    def __init__(self, run_id: uuid.UUID, selection: Selection, code: str | None, notation: Notation) -> None:
        self.stored, self.selection, self.code = LoopReader(run_id, selection.loop), selection, code
        self.notation, self.size = notation, 0
        self._lock = threading.Lock()
        self._found: dict[tuple[str, int], list[Match]] = {}
        self._orders: dict[bool, list[str]] = {}

    def order(self, chunks: list[Chunk], descending: bool) -> list[str]:
        with self._lock:
            stale = [chunk for chunk in chunks if chunk[:2] not in self._found]
            if stale or len(chunks) != len(self._found):
                found = self._found | dict(chain.from_iterable(map(self._read, _in_groups(stale))))
                self._found, self._orders = {chunk[:2]: found[chunk[:2]] for chunk in chunks}, {}
                self.size = sum(map(len, self._found.values()))
            if descending not in self._orders:
                self._orders[descending] = self._sorted(descending)
            return self._orders[descending]

    def _sorted(self, descending: bool) -> list[str]:
        matches = list(chain.from_iterable(self._found.values()))
        if self.selection.sort == "index":
            return [key for _, key in (reversed(matches) if descending else matches)]
        # The kinds of value keep their order in either direction, so that blanks stay last.
        kinds: dict[int, list[tuple[Any, str]]] = defaultdict(list)
        for (kind, value), key in matches:
            kinds[kind].append((value, key))
        ranked = (sorted(kinds[kind], key=itemgetter(0), reverse=descending) for kind in sorted(kinds))
        return [key for _, key in chain(*ranked)]

    def _read(self, chunks: list[Chunk]) -> Iterator[tuple[tuple[str, int], list[Match]]]:
        items = [chunk.items(self.code) for chunk in chunks]
        codes = dict(chain.from_iterable(items))
        ranks = self._ranks(self._matching(list(codes)), codes)
        for chunk, own in zip(chunks, items, strict=True):
            yield chunk[:2], [(ranks[key], key) for key, _ in own if key in ranks]

    def _matching(self, keys: list[str]) -> list[str]:
        stored, cause = self.stored, self.selection.cause
        if cause:
            keys = [key for (key,) in stored.fields(keys, status="failed", cause=cause)]
        if wanted := folded(self.selection.search):
            hits = {key for (key,) in stored.fields(keys, search__contains=storable(wanted))}
            hits.update(key for key, item in stored.items(_without(keys, hits)) if wanted in item_text(item))
            cut = stored.steps(stored.with_long_results(_without(keys, hits)))
            keys = [*hits, *(key for (key,), steps in cut if wanted in _results_text(steps))]
        for condition in self.selection.where:
            values = condition.column.read(stored, keys)
            keys = list(compress(keys, (condition.holds(value, self.notation) for value in values)))
        return keys

    def _ranks(self, keys: list[str], codes: dict[str, str]) -> dict[str, Rank]:
        sort = self.selection.sort
        if isinstance(sort, Column):
            return dict(zip(keys, map(self._rank, sort.read(self.stored, keys)), strict=True))
        if sort == "status":
            return {key: (NUMBER, BY_URGENCY.index(codes[key])) for key in keys}
        durations = self.stored.fields(keys, "duration") if sort == "duration" else ()
        return dict.fromkeys(keys, UNRANKED) | {key: rank(seconds) for key, seconds in durations}

    def _rank(self, value: Any) -> Rank:
        kind, key = rank(len(value) if isinstance(value, list) else value, self.notation)
        return kind, folded(key[:SORTED_LENGTH]) if kind == TEXT else key


def _results_text(steps: StoredSteps) -> str:
    return item_text([step.get("error") or steps.output_of(step) for step in steps.packed])


def _without(keys: list[str], unwanted: set[str]) -> list[str]:
    return [key for key in keys if key not in unwanted]


def _in_groups(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    """An inner loop may have a great many short passes, too many to read one by one."""
    group, size = [], 0
    for chunk in chunks:
        group.append(chunk)
        size += len(chunk.codes)
        if size >= LENGTH:
            yield group
            group, size = [], 0
    if group:
        yield group


_scans: OrderedDict[tuple[uuid.UUID, Selection], Scan] = OrderedDict()
_scans_lock = threading.Lock()


def scanned(run: Run, selection: Selection, code: str | None, chunks: list[Chunk]) -> list[str]:
    """The paths of the selected items, in order. `code` stands for the selection's status."""
    key = run.pk, replace(selection, descending=False)
    with _scans_lock:
        scan = _scans.setdefault(key, Scan(*key, code, run.notation))
        _scans.move_to_end(key)
        while len(_scans) > MOST_KEPT_SCANS or sum(each.size for each in _scans.values()) - scan.size > MOST_KEPT_ITEMS:
            _scans.popitem(last=False)
    return scan.order(chunks, selection.descending)
