"""Pairs the items of two runs as a retry would: by what they are, and not by where they are in the list."""

import uuid
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

from graph.cells import Notation
from graph.row_keys import value_digest
from studio.reports.items.columns import Column
from studio.reports.items.selection import comparable
from studio.runs.paths import WIDTH
from studio.runs.reading import LoopReader
from studio.runs.status_chunks import LENGTH, STATUS_CODES, read_chunks

Group = Literal["changed", "better", "worse", "added", "removed", "all"]
DONE = STATUS_CODES["succeeded"]
ENDED = DONE + STATUS_CODES["failed"]


@dataclass(frozen=True)
class Side:
    """One run's part in a comparison."""

    run: uuid.UUID
    seq: int
    """So that what was worked out for a run is not taken for it once it has moved on."""
    loops: tuple[str, ...]
    """The loop compared, after those around it."""
    column: Column
    expected: Column | None
    notation: Notation


class Result(NamedTuple):
    path: str
    code: str
    answer: int | None
    """A hash, since answers may be long."""
    right: bool | None
    """None without an expected answer, and for an item that did not succeed."""


Pair = tuple[Result | None, Result | None]


@dataclass
class Matching:
    groups: dict[Group, list[Pair]]
    both_succeeded: int = 0
    agreed: int = 0
    scores: list[Counter[bool | None]] = field(default_factory=list)
    """For each run, how many answers are right and wrong."""


@lru_cache(maxsize=2)
def matched(this: Side, other: Side) -> Matching:
    """Kept for the pages that follow."""
    unmatched = dict(_results(other))
    pairs: list[Pair] = [(result, unmatched.pop(identity, None)) for identity, result in _results(this)]
    pairs += [(None, result) for result in unmatched.values()]
    both = [(ours, theirs) for ours, theirs in pairs if ours and theirs]
    ended = [(ours, theirs) for ours, theirs in both if ours.code in ENDED and theirs.code in ENDED]
    done = [(ours, theirs) for ours, theirs in ended if ours.code == theirs.code == DONE]
    groups: dict[Group, list[Pair]] = {
        "changed": [(ours, theirs) for ours, theirs in ended if ours.answer != theirs.answer],
        "better": [(ours, theirs) for ours, theirs in ended if ours.right and not theirs.right],
        "worse": [(ours, theirs) for ours, theirs in ended if theirs.right and not ours.right],
        "added": [pair for pair in pairs if pair[1] is None],
        "removed": [pair for pair in pairs if pair[0] is None],
        "all": pairs,
    }
    scores = [Counter(result.right for pair in pairs if (result := pair[side])) for side in (0, 1)]
    return Matching(groups, len(done), sum(ours.answer == theirs.answer for ours, theirs in done), scores)


def _results(side: Side) -> Iterator[tuple[int, Result]]:
    around = {"": 0}
    for loop in side.loops[:-1]:
        outer = _items(LoopReader(side.run, loop), around)
        around = dict(chain.from_iterable(zip(each.codes, each.identities, strict=True) for each in outer))
    stored, expected = LoopReader(side.run, side.loops[-1]), side.expected
    alike = partial(comparable, notation=side.notation)
    for codes, identities, items in _items(stored, around):
        done = [path for path, code in codes.items() if code == DONE]
        answers = dict(zip(done, side.column.read(stored, done, alike), strict=True))
        for (path, code), identity in zip(codes.items(), identities, strict=True):
            if (answer := answers.get(path)) is None:
                yield identity, Result(path, code, None, None)
            else:
                wanted = alike(expected.part_of(items.get(path))) if expected else ""
                yield identity, Result(path, code, hash(answer), answer == wanted if wanted else None)


class _Items(NamedTuple):
    codes: dict[str, str]
    identities: list[int]
    items: dict[str, Any]


def _items(stored: LoopReader, around: dict[str, int]) -> Iterator[_Items]:
    """In order. Stored identities will not do: an item has none before it begins, nor in a flow without calls."""
    seen: dict[int, int] = {}
    places = chain.from_iterable(chunk.items(None) for chunk in read_chunks(stored.run_id, stored.loop, ()))
    while codes := dict(islice(places, LENGTH)):
        items, identities = dict(stored.items(list(codes))), []
        for path in codes:
            # A pass of a Count loop is its index.
            alike = hash((around.get(path[:-WIDTH]), _essence(items[path]) if path in items else path[-WIDTH:]))
            seen[alike] = number = seen.get(alike, 0) + 1
            identities.append(hash((alike, number)))
        yield _Items(codes, identities, items)


def _essence(item: Any) -> Hashable:
    """Equal where digests are. A sheet's row holds only text, and needs none, which would take most of the time."""
    if isinstance(item, dict) and set(map(type, item.values())) == {str}:
        return frozenset(item.items())
    return value_digest(item)
