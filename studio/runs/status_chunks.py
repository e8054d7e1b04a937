"""Every item's state as one letter, a thousand to a row, written in the transaction that changes the item.

They count, map and find the items in any state, begun or not, without reading an iteration.
"""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from django.db.models import Value
from django.db.models.functions import Replace

from runtime.records import ItemPath, LoopSource
from studio.runs.models import Run, StatusChunk
from studio.runs.packing import StoredRow
from studio.runs.paths import path_key, under

DIGITS = 3
LENGTH: int = 10**DIGITS
PLACES = [str(place).zfill(DIGITS) for place in range(LENGTH)]
STATUS_CODES = {"succeeded": "s", "failed": "f", "running": "r", "waiting": "w", "queued": "q"}
STATUSES = {code: status for status, code in STATUS_CODES.items()}
# One failure must show among a thousand successes, and a group of items is done only when all of them are.
BY_URGENCY = "fwrqs"
# Before the first item of a pass that does not begin at 0.
ABSENT = " "


class Chunk(NamedTuple):
    """One status chunk as it was read."""

    path: str
    seq: int
    codes: str

    def count_of(self, code: str | None) -> int:
        return self.codes.count(code) if code else len(self.codes.lstrip(ABSENT))

    def items(self, code: str | None) -> list[tuple[str, str]]:
        """The path and the letter of each item, or of those with this letter."""
        stem, wanted = self.path[:-DIGITS], code or STATUSES
        return [(stem + place, own) for place, own in zip(PLACES, self.codes, strict=False) if own in wanted]


def new_chunks(source: LoopSource) -> Iterator[StoredRow]:
    end = source.first + source.total
    for start in range(source.first - source.first % LENGTH, end, LENGTH):
        codes = ABSENT * (source.first - start) + "q" * (min(end, start + LENGTH) - max(start, source.first))
        yield source.loop, path_key((*source.parent, start)), codes


def marked(
    run_id: uuid.UUID, iterations: Iterable[StoredRow], unwritten: Mapping[StoredRow, StoredRow]
) -> dict[StoredRow, StoredRow]:
    """The `unwritten` status chunks and those that these iteration rows change, each by its loop and path."""
    changes: dict[StoredRow, dict[int, str]] = {}
    for loop, key, status, *_ in iterations:
        changes.setdefault((loop, _start_of(key)), {})[int(key[-DIGITS:])] = STATUS_CODES[status]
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
    """For a run that is put down, whose items in those statuses go back to being queued."""
    for code in [STATUS_CODES[status] for status in statuses]:
        requeued = Replace("codes", Value(code), Value(STATUS_CODES["queued"]))
        StatusChunk.objects.filter(run=run, codes__contains=code).update(codes=requeued, seq=run.seq)


def read_chunks(run_id: uuid.UUID, loop: str, parent: ItemPath) -> list[Chunk]:
    stored = StatusChunk.objects.filter(under(parent), run=run_id, loop=loop).order_by("path")
    return list(map(Chunk._make, stored.values_list("path", "seq", "codes")))


def keys_in(chunks: Iterable[Chunk], code: str | None, skip: int = 0) -> Iterator[str]:
    """The paths of the items with that letter, or of all, after the first `skip`."""
    for chunk in chunks:
        count = chunk.count_of(code)
        if skip < count:
            yield from (key for key, _ in chunk.items(code)[skip:])
        skip = max(0, skip - count)


def holds_item(run_id: uuid.UUID, loop: str, path: ItemPath) -> bool:
    key = path_key(path)
    chunk = StatusChunk.objects.filter(run=run_id, loop=loop, path=_start_of(key)).first()
    return chunk is not None and any(key == own for own, _ in Chunk(chunk.path, 0, chunk.codes).items(None))


def _start_of(key: str) -> str:
    """The path of the status chunk that holds this item."""
    return key[:-DIGITS] + "0" * DIGITS
