"""Every item's state as one letter, a thousand to a row, written in the transaction that changes the item.

They count, map and find the items in any state, begun or not, without reading an iteration.
"""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from django.db.models import Value
from django.db.models.functions import Replace

from runtime.records import Path, Source
from studio.runs.models import Run, Strip
from studio.runs.packing import Row
from studio.runs.paths import path_key, under

DIGITS = 3
LENGTH: int = 10**DIGITS
PLACES = [str(place).zfill(DIGITS) for place in range(LENGTH)]
LETTERS = {"succeeded": "s", "failed": "f", "running": "r", "waiting": "w", "queued": "q"}
STATUSES = {letter: status for status, letter in LETTERS.items()}
# One failure must show among a thousand successes, and a group of items is done only when all of them are.
BY_URGENCY = "fwrqs"
# Before the first item of a pass that does not begin at 0.
ABSENT = " "


class Stretch(NamedTuple):
    """One strip as it was read."""

    path: str
    seq: int
    letters: str

    @property
    def last_path(self) -> str:
        return self.path[:-DIGITS] + PLACES[len(self.letters) - 1]

    def count_of(self, letter: str | None) -> int:
        return self.letters.count(letter) if letter else len(self.letters.lstrip(ABSENT))

    def items(self, letter: str | None) -> list[tuple[str, str]]:
        """The path and the letter of each item, or of those with this letter."""
        stem, wanted = self.path[:-DIGITS], letter or STATUSES
        return [(stem + place, own) for place, own in zip(PLACES, self.letters, strict=False) if own in wanted]


def new_strips(source: Source) -> Iterator[Row]:
    end = source.first + source.total
    for start in range(source.first - source.first % LENGTH, end, LENGTH):
        letters = ABSENT * (source.first - start) + "q" * (min(end, start + LENGTH) - max(start, source.first))
        yield source.loop, path_key((*source.parent, start)), letters


def marked(run_id: uuid.UUID, iterations: Iterable[Row], unwritten: Mapping[Row, Row]) -> dict[Row, Row]:
    """The `unwritten` strips and those that these iteration rows change, each by its loop and path."""
    changes: dict[Row, dict[int, str]] = {}
    for loop, key, status, *_ in iterations:
        changes.setdefault((loop, _start_of(key)), {})[int(key[-DIGITS:])] = LETTERS[status]
    strips = dict(unwritten)
    if missing := changes.keys() - strips.keys():
        loops, paths = map(set, zip(*missing, strict=True))
        stored = Strip.objects.filter(run=run_id, loop__in=loops, path__in=paths).values_list("loop", "path", "letters")
        strips |= {row[:2]: row for row in stored if row[:2] in missing}
    for strip, by_place in changes.items():
        letters = list(strips[strip][2])
        for place, letter in by_place.items():
            letters[place] = letter
        strips[strip] = (*strip, "".join(letters))
    return strips


def mark_queued(run: Run, statuses: Iterable[str]) -> None:
    """For a run that is put down, whose items in those statuses go back to being queued."""
    for letter in [LETTERS[status] for status in statuses]:
        requeued = Replace("letters", Value(letter), Value(LETTERS["queued"]))
        Strip.objects.filter(run=run, letters__contains=letter).update(letters=requeued, seq=run.seq)


def read_strips(run_id: uuid.UUID, loop: str, parent: Path) -> list[Stretch]:
    stored = Strip.objects.filter(under(parent), run=run_id, loop=loop).order_by("path")
    return list(map(Stretch._make, stored.values_list("path", "seq", "letters")))


def keys_in(strips: Iterable[Stretch], letter: str | None, skip: int = 0) -> Iterator[str]:
    """The paths of the items with that letter, or of all, after the first `skip`."""
    for strip in strips:
        count = strip.count_of(letter)
        if skip < count:
            yield from (key for key, _ in strip.items(letter)[skip:])
        skip = max(0, skip - count)


def holds_item(run_id: uuid.UUID, loop: str, path: Path) -> bool:
    key = path_key(path)
    strip = Strip.objects.filter(run=run_id, loop=loop, path=_start_of(key)).first()
    return strip is not None and any(key == own for own, _ in Stretch(strip.path, 0, strip.letters).items(None))


def _start_of(key: str) -> str:
    """The path of the strip that holds this item."""
    return key[:-DIGITS] + "0" * DIGITS
