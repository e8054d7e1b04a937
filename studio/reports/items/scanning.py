"""Searching, filtering by value and sorting, which must read every item.

What a scan found is kept in a temporary file for the pages that follow. While the run moves, only the status chunks
that changed are read again.
"""

import math
import threading
import uuid
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, compress
from typing import Any

from graph.cells import Notation, rank
from graph.cells.comparing import BLANK, NUMBER, TEXT, Rank
from graph.files import is_file
from runtime.spill import temporary_database
from studio.fields import storable
from studio.reports.items.columns import Column, LineColumn, lines_in
from studio.reports.items.correction_marks import MARKS, marks_of
from studio.reports.items.selection import Selection
from studio.runs.models import Run
from studio.runs.reading import LoopReader, StoredSteps
from studio.runs.searching import folded, item_text
from studio.runs.status_chunks import BY_URGENCY, Chunk, in_groups

# A kept scan takes 2 MB of memory at most, and about 100 bytes of disk for each item. The latest is always kept.
MOST_KEPT_ITEMS, MOST_KEPT_SCANS = 2_000_000, 16
SORTED_LENGTH = 100
# Items whose lines' ranks are held together.
RANKED_AT_ONCE = 50
LARGEST_FLOAT = 1e308

UNRANKED: Rank = BLANK, 0
Match = tuple[str, Rank]
"""An item's stored path, or that of a line, and its place in the selection's order."""


def line_key(key: str, line: int) -> str:
    """These sort by item, and then by line."""
    return f"{key}/{line:09}"


def item_and_line(key: str) -> tuple[str, int]:
    item, _, line = key.partition("/")
    return item, int(line or 0)


def rank_of(value: Any, notation: Notation) -> Rank:
    if is_file(value):
        value = value.get("name")
    kind, key = rank(len(value) if isinstance(value, list) else value, notation)
    return kind, folded(key[:SORTED_LENGTH]) if kind == TEXT else key


class Matcher:
    """Finds the selected items among those of some status chunks. `code` stands for the selection's status."""

    def __init__(self, run: Run, selection: Selection) -> None:
        self.run, self.selection, self.stored = run, selection, LoopReader(run.pk, selection.loop)
        self.code, self.notation = selection.code_in(run), run.notation
        self.marks = marks_of(run)

    def chunks(self, changed_after: int = -1) -> Iterator[Chunk]:
        """Those that may hold a selected item. The corrected ones are found without a look at the others."""
        marked = self.marks.keys(self.selection.loop, self.selection.only)
        return self.selection.chunks_in(self.run, changed_after) if marked is None else self._only(marked)

    def _only(self, keys: list[str]) -> Iterator[Chunk]:
        for chunk in self.selection.chunks_in(self.run, holding=keys):
            first, last = chunk.span
            yield chunk.with_only(keys[bisect_left(keys, first) : bisect_right(keys, last)])

    def matches(self, chunks: list[Chunk]) -> list[Match]:
        """In item order."""
        codes = dict(chain.from_iterable(chunk.items(self.code) for chunk in chunks))
        keys = self._matching(list(codes))
        return list(zip(keys, self._ranks(keys, codes), strict=True))

    def line_matches(self, chunks: list[Chunk], unnest: Column) -> Iterator[Match]:
        """One for each line of those items."""
        sort, matches = self.selection.sort, self.matches(chunks)
        if isinstance(sort, LineColumn):
            for start in range(0, len(matches), RANKED_AT_ONCE):
                keys = [key for key, _ in matches[start : start + RANKED_AT_ONCE]]
                found = unnest.read(
                    self.stored, keys, lambda cell: [self._rank(sort.cell(it)) for it in lines_in(cell)]
                )
                for key, ranks in zip(keys, found, strict=True):
                    yield from ((line_key(key, line), each) for line, each in enumerate(ranks))
        else:
            counts = unnest.read(self.stored, [key for key, _ in matches], lambda cell: len(lines_in(cell)))
            for (key, its_rank), count in zip(matches, counts, strict=True):
                yield from ((line_key(key, line), its_rank) for line in range(count))

    def _matching(self, keys: list[str]) -> list[str]:
        stored, cause = self.stored, self.selection.cause
        if self.selection.only == "stale":
            keys = [key for key in keys if self.marks.stale(stored.loop, key)]
        if cause:
            keys = [key for (key,) in stored.fields(keys, status="failed", cause=cause)]
        if wanted := folded(self.selection.search):
            hits = {key for (key,) in stored.fields(keys, search__contains=storable(wanted))}
            # That column is as the run wrote it.
            corrected = [key for key in keys if (stored.loop, key) in self.marks.rows]
            hits.difference_update(corrected)
            hits.update(key for key, item in stored.items(_without(keys, hits)) if wanted in item_text(item))
            cut = stored.steps([*stored.with_long_results(_without(keys, hits)), *corrected])
            hits.update(key for (key,), steps in cut if wanted in _results_text(steps))
            keys = sorted(hits)
        for condition in self.selection.where:
            holds = partial(condition.holds, notation=self.notation)
            keys = list(compress(keys, condition.column.read(stored, keys, holds)))
        for test in self.selection.tests:
            keys = test.among(keys)
        return keys

    def _ranks(self, keys: list[str], codes: dict[str, str]) -> list[Rank]:
        sort = self.selection.sort
        if isinstance(sort, Column) and not isinstance(sort, LineColumn):
            return sort.read(self.stored, keys, self._rank)
        if sort == "status":
            return [(NUMBER, BY_URGENCY.index(codes[key])) for key in keys]
        if sort == "duration":
            durations = dict(self.stored.fields(keys, "duration"))
            return [rank(durations.get(key)) for key in keys]
        return [UNRANKED] * len(keys)

    def _rank(self, value: Any) -> Rank:
        return rank_of(value, self.notation)


def _results_text(steps: StoredSteps) -> str:
    return item_text([step.get("error") or steps.output_of(step) for step in steps.packed])


def _without(keys: list[str], unwanted: set[str]) -> list[str]:
    return [key for key in keys if key not in unwanted]


class Ranking:
    """Keys with their ranks, in a temporary file. Among equal ranks, the keys' own order holds."""

    def __init__(self, *, by_key_alone: bool) -> None:
        self.count, self._by_key_alone = 0, by_key_alone
        self._file = temporary_database(self, "CREATE TABLE found (key PRIMARY KEY, kind, value, rest) WITHOUT ROWID")

    def add(self, ranked: Iterable[tuple[str | int, Rank]]) -> None:
        rows = ((key, kind, *_sortable(value)) for key, (kind, value) in ranked)
        with self._file:
            self.count += self._file.executemany("INSERT INTO found VALUES (?, ?, ?, ?)", rows).rowcount

    def remove(self, spans: Iterable[tuple[str, str]]) -> None:
        with self._file:
            self.count -= self._file.executemany("DELETE FROM found WHERE key BETWEEN ? AND ?", spans).rowcount

    def keys(self, descending: bool, offset: int = 0, limit: int = -1) -> Iterator[Any]:
        direction = "DESC" if descending else "ASC"
        order = f"key {direction}"
        if not self._by_key_alone:
            # The kinds of value keep their order in either direction, so that blanks stay last.
            order = f"kind, value {direction}, rest {direction}, key"
            self._file.execute(f"CREATE INDEX IF NOT EXISTS order_{direction} ON found ({order})")
        found = self._file.execute(f"SELECT key FROM found ORDER BY {order} LIMIT ? OFFSET ?", (limit, offset))
        return (key for (key,) in found)

    def count_before(self, key: str) -> int:
        return int(self._file.execute("SELECT count(*) FROM found WHERE key < ?", (key,)).fetchone()[0])


def _sortable(value: str | float) -> tuple[bytes | float, float]:
    """As SQLite can hold it. It refuses lone surrogates, and a long number needs what a float rounds away."""
    if isinstance(value, str):
        return value.encode(errors="surrogatepass"), 0
    if abs(value) > LARGEST_FLOAT:
        return math.inf if value > 0 else -math.inf, 0
    return float(value), float(value - int(float(value))) if isinstance(value, int) else 0


class Scan:
    """The matches of one selection, as of the run's `seq` and its flow's corrections."""

    def __init__(self, selection: Selection) -> None:
        self._selection, self._lock = selection, threading.Lock()
        self._start_again()

    def page(self, run: Run, descending: bool, offset: int, limit: int) -> tuple[int, list[str]]:
        """How many items match, and the paths of some."""
        with self._lock:
            self._catch_up(run)
            count = self.ranking.count
            return count, list(self.ranking.keys(descending, min(offset, count), limit))

    def rows_before(self, run: Run, key: str) -> int:
        """Of the items that come before this one in the list."""
        with self._lock:
            self._catch_up(run)
            return self.ranking.count_before(key)

    def _start_again(self) -> None:
        self.ranking, self._seq = Ranking(by_key_alone=self._selection.sort == "index"), -1
        self._corrections_seq = 0

    def _catch_up(self, run: Run) -> None:
        selection, unnest = self._selection, self._selection.unnest
        matcher = Matcher(run, selection)
        is_corrected = matcher.marks.seq > self._corrections_seq
        is_newer = run.seq > self._seq or is_corrected
        # One correction can make any number of rows stale.
        if run.cleared_at > self._seq or (is_newer and selection.only in MARKS):
            self._start_again()
        changed = matcher.chunks(self._seq) if run.seq > self._seq else iter(())
        if is_corrected and self._seq >= 0 and (corrections := matcher.stored.corrections):
            places = corrections.places(selection.loop, changed_after=self._corrections_seq)
            changed = iter(sorted({*changed, *selection.chunks_in(run, holding=places)}))
        for chunks in in_groups(changed):
            # The tilde sorts after the lines of a span's last item.
            self.ranking.remove((chunk.span[0], f"{chunk.span[1]}~") for chunk in chunks)
            self.ranking.add(matcher.line_matches(chunks, unnest) if unnest else matcher.matches(chunks))
        self._seq, self._corrections_seq = max(self._seq, run.seq), max(self._corrections_seq, matcher.marks.seq)


_scans: OrderedDict[tuple[uuid.UUID, Selection], Scan] = OrderedDict()
_scans_lock = threading.Lock()


def kept_scan(run: Run, selection: Selection) -> Scan:
    key = run.pk, replace(selection, descending=False)
    with _scans_lock:
        scan = _scans[key] = _scans.get(key) or Scan(key[1])
        _scans.move_to_end(key)
        while len(_scans) > MOST_KEPT_SCANS or _kept_items() - scan.ranking.count > MOST_KEPT_ITEMS:
            _scans.popitem(last=False)
    return scan


def _kept_items() -> int:
    return sum(scan.ranking.count for scan in _scans.values())
