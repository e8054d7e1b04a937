"""Pairs the items of two runs as a retry would: by what they are, and not by where they are in the list."""

import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from typing import Literal, NamedTuple

from runtime.reuse.digests import value_digest
from studio.runs.items.columns import Column
from studio.runs.items.likeness import comparable
from studio.runs.items.stored_items import StoredItems
from studio.runs.paths import WIDTH
from studio.runs.recording.strips import LENGTH, LETTERS, read_strips

Group = Literal["changed", "better", "worse", "added", "removed", "all"]
DONE, FAILED = LETTERS["succeeded"], LETTERS["failed"]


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


class Result(NamedTuple):
    path: str
    letter: str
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
    ended = [(ours, theirs) for ours, theirs in both if {ours.letter, theirs.letter} <= {DONE, FAILED}]
    done = [(ours, theirs) for ours, theirs in ended if ours.letter == theirs.letter == DONE]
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
        around = {each.path: each.identity for some in _items(side.run, loop, around) for each in some}
    stored = StoredItems(side.run, side.loops[-1])
    for some in _items(side.run, side.loops[-1], around):
        cells = stored.cells([each.path for each in some if each.letter == DONE], [side.column])
        for path, letter, identity, item in some:
            answer = comparable(cells[path][0]) if path in cells else None
            wanted = comparable(side.expected.value(item, {})) if side.expected and answer is not None else ""
            yield (
                identity,
                Result(path, letter, None if answer is None else hash(answer), answer == wanted if wanted else None),
            )


class _Item(NamedTuple):
    path: str
    letter: str
    identity: int
    value: object


def _items(run: uuid.UUID, loop: str, around: dict[str, int]) -> Iterator[list[_Item]]:
    """In order. Stored identities will not do: an item has none before it begins, nor in a flow without calls."""
    stored = StoredItems(run, loop)
    seen: Counter[int] = Counter()
    places = chain.from_iterable(strip.items(None) for strip in read_strips(run, loop, ()))
    while letters := dict(islice(places, LENGTH)):
        values, some = dict(stored.items(list(letters))), []
        for path, letter in letters.items():
            # A pass of a Count loop is its index.
            own = value_digest(values[path]) if path in values else path[-WIDTH:]
            alike = hash((around.get(path[:-WIDTH]), own))
            some.append(_Item(path, letter, hash((alike, seen[alike])), values.get(path)))
            seen[alike] += 1
        yield some
