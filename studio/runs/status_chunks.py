"""Every item's state as one letter, a thousand to a row, written in the transaction that changes the item.

They count, map and find the items in any state, begun or not, without reading an iteration.
"""

import uuid
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from django.db.models import F, QuerySet, Sum, TextField, Value
from django.db.models.expressions import Combinable
from django.db.models.functions import Length, Replace

from runtime.records import ItemPath, LoopSource
from studio.runs.models import Run, StatusChunk
from studio.runs.packing import StoredRow
from studio.runs.paths import last_key_under, path_key

DIGITS = 3
LENGTH: int = 10**DIGITS
PLACES = [str(place).zfill(DIGITS) for place in range(LENGTH)]
STATUS_CODES = {"succeeded": "s", "failed": "f", "running": "r", "waiting": "w", "queued": "q"}
_DONE = {(False, False): "s", (True, False): "u", (False, True): "c", (True, True): "d"}
"""The stored letter of an item that succeeded, by whether it is reused and whether it is unchanged. It is a capital
if the item is only partly done."""
PARTIAL_LETTERS = "SUCD"
KINDS = {"succeeded": "sucdSUCD", "new": "suSU", "unchanged": "cdCD", "reused": "udUD"}
# As it is read, an item that succeeded has "s", or this if it is of the kind that was asked for.
APART = "u"
STATUSES = {code: status for status, code in STATUS_CODES.items()} | {APART: "succeeded"}
# One failure must show among a thousand successes, and a group of items is done only when all of them are.
BY_URGENCY = "fwrqsu"
# For an item that a trial leaves out.
ABSENT = " "
CHUNKS_AT_ONCE = 1000


class Chunk(NamedTuple):
    """One status chunk as it was read."""

    path: str
    codes: str

    @property
    def span(self) -> tuple[str, str]:
        """The first and the last path that it can hold."""
        return self.path, self.path[:-DIGITS] + PLACES[-1]

    def with_only(self, keys: Iterable[str]) -> "Chunk":
        codes = [ABSENT] * len(self.codes)
        for place in (int(key[-DIGITS:]) for key in keys):
            codes[place] = self.codes[place]
        return Chunk(self.path, "".join(codes))

    def count_of(self, code: str | None) -> int:
        return self.codes.count(code) if code else len(self.codes) - self.codes.count(ABSENT)

    def items(self, code: str | None) -> list[tuple[str, str]]:
        """The path and the letter of each item, or of those with this letter."""
        stem, wanted = self.path[:-DIGITS], code or STATUSES
        return [(stem + place, own) for place, own in zip(PLACES, self.codes, strict=False) if own in wanted]


def done_letter(is_reused: bool, is_unchanged: bool, is_partial: bool) -> str:
    letter = _DONE[is_reused, is_unchanged]
    return letter.upper() if is_partial else letter


def new_chunks(source: LoopSource) -> Iterator[StoredRow]:
    """Only those that hold one of its items."""
    indexes, position = source.indexes, 0
    while position < len(indexes):
        start = indexes[position] - indexes[position] % LENGTH
        own = indexes[position : bisect_left(indexes, start + LENGTH, position)]
        if own[-1] - start < len(own):
            codes = "q" * len(own)
        else:
            codes = "".join(ABSENT * (index - before - 1) + "q" for before, index in pairwise([start - 1, *own]))
        yield source.loop, path_key((*source.parent, start)), codes
        position += len(own)


def marked(
    run_id: uuid.UUID,
    iterations: Iterable[StoredRow],
    unwritten: Mapping[StoredRow, StoredRow],
    letters: Mapping[StoredRow, str] | None = None,
) -> dict[StoredRow, StoredRow]:
    """The `unwritten` status chunks and those that these iteration rows change.

    Chunks, and the rows that have other `letters` than those of their statuses, are named by their loop and path.
    """
    changes: dict[StoredRow, dict[int, str]] = {}
    for loop, key, status, *_ in iterations:
        code = (letters and letters.get((loop, key))) or STATUS_CODES[status]
        changes.setdefault((loop, _start_of(key)), {})[int(key[-DIGITS:])] = code
    chunks = dict(unwritten)
    if missing := changes.keys() - chunks.keys():
        loops, paths = map(set, zip(*missing, strict=True))
        stored = StatusChunk.objects.filter(run=run_id, loop__in=loops, path__in=paths).values_list(
            "loop", "path", "codes"
        )
        chunks |= {row[:2]: row for row in stored if row[:2] in missing}
    for chunk, by_place in changes.items():
        codes = list(chunks[chunk][2])
        for place, code in by_place.items():
            codes[place] = code
        chunks[chunk] = (*chunk, "".join(codes))
    return chunks


def mark_queued(run: Run, statuses: Iterable[str]) -> None:
    """For a run that is being released, whose items in those statuses go back to being queued."""
    for code in [STATUS_CODES[status] for status in statuses]:
        requeued = Replace("codes", Value(code), Value(STATUS_CODES["queued"]))
        StatusChunk.objects.filter(run=run, codes__contains=code).update(codes=requeued, seq=run.seq)


def read_chunks(
    run_id: uuid.UUID, loop: str, parent: ItemPath, *, changed_after: int = -1, apart: str = ""
) -> Iterator[Chunk]:
    """In order, with no query left open. The items whose stored letters are among `apart` read as `APART`."""
    after, as_read = None, _as_read(apart)
    while True:
        stored = _under(run_id, loop, parent, after).filter(seq__gt=changed_after).order_by("path")
        some = list(stored.values_list("path", "codes")[:CHUNKS_AT_ONCE])
        for path, codes in some:
            yield Chunk(path, codes.translate(as_read))
        if len(some) < CHUNKS_AT_ONCE:
            return
        after = some[-1][0]


def chunks_holding(run_id: uuid.UUID, loop: str, keys: Iterable[str], *, apart: str) -> Iterator[Chunk]:
    """As `read_chunks`, but only those of these items."""
    paths, stored = sorted(set(map(_start_of, keys))), StatusChunk.objects.filter(run=run_id, loop=loop)
    as_read = _as_read(apart)
    for start in range(0, len(paths), CHUNKS_AT_ONCE):
        for path, codes in sorted(stored.filter(path__in=paths[start:][:CHUNKS_AT_ONCE]).values_list("path", "codes")):
            yield Chunk(path, codes.translate(as_read))


def _as_read(apart: str) -> dict[int, str]:
    return {ord(letter): APART if letter in apart else STATUS_CODES["succeeded"] for letter in KINDS["succeeded"]}


def letter_reader(run_id: uuid.UUID) -> Callable[[str, str], str]:
    """Gives an item's stored letter by its loop and path. Neighbours share one query."""

    @lru_cache(maxsize=CHUNKS_AT_ONCE)
    def codes(loop: str, path: str) -> str:
        return StatusChunk.objects.values_list("codes", flat=True).get(run=run_id, loop=loop, path=path)

    return lambda loop, key: codes(loop, _start_of(key))[int(key[-DIGITS:])]


def in_groups(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    """Of about a thousand items. An inner loop may have a great many short passes, too many to read one by one."""
    group, size = [], 0
    for chunk in chunks:
        group.append(chunk)
        size += len(chunk.codes)
        if size >= LENGTH:
            yield group
            group, size = [], 0
    if group:
        yield group


def count_items(run_id: uuid.UUID, loop: str, parent: ItemPath, codes: str) -> int:
    """Those with one of these letters, or without any letters all."""
    rest: Combinable = F("codes")
    for code in codes or ABSENT:
        rest = Replace(rest, Value(code), Value(""), output_field=TextField())
    counted = Length("codes") - Length(rest) if codes else Length(rest)
    return _under(run_id, loop, parent).aggregate(count=Sum(counted))["count"] or 0


def keys_in(chunks: Iterable[Chunk], code: str | None, skip: int = 0) -> Iterator[str]:
    """The paths of the items with that letter, or of all, after the first `skip`."""
    for chunk in chunks:
        count = chunk.count_of(code)
        if skip < count:
            yield from (key for key, _ in chunk.items(code)[skip:])
        skip = max(0, skip - count)


def holds_item(run_id: uuid.UUID, loop: str, path: ItemPath) -> bool:
    key = path_key(path)
    return any(key == own for chunk in chunks_holding(run_id, loop, [key], apart="") for own, _ in chunk.items(None))


def _under(run_id: uuid.UUID, loop: str, parent: ItemPath, after: str | None = None) -> QuerySet[StatusChunk]:
    paths = {"path__gt": after or path_key(parent), "path__lte": last_key_under(parent)}
    return StatusChunk.objects.filter(run=run_id, loop=loop, **paths)


def _start_of(key: str) -> str:
    """The path of the status chunk that holds this item."""
    return key[:-DIGITS] + "0" * DIGITS
