"""What a step, or a whole run, did not have to spend, by the way in which it was saved."""

from collections.abc import Iterable, Mapping, Sequence
from operator import add, sub
from typing import Literal, NamedTuple, get_args

from runtime.usage import PICODOLLARS, Usage

Way = Literal["reuse", "identical", "rows_per_call", "tier", "cache", "batch"]
"""In the order in which they apply. Each saves on what those before it have left, so that their figures add up."""
WAYS: tuple[Way, ...] = tuple(way for way in get_args(Way) if way != "batch")
"""Those that a run reports. "batch" is a row's note of its line's discounts, which a run counts with its cost."""


class Saving(NamedTuple):
    """In whole numbers only, so that a row which is run again can be taken out of a total exactly."""

    calls: int = 0
    tokens: int = 0
    picodollars: int = 0
    unpriced: int = 0
    """Results whose cost is unknown."""
    estimated: int = 0
    """Results whose figures are guesses."""

    @classmethod
    def of(cls, usage: Usage, calls: int) -> "Saving":
        cost = round((usage.cost or 0) * PICODOLLARS)
        return cls(calls, usage.total_tokens, cost, int(usage.cost is None), int(usage.estimated))

    @property
    def cost(self) -> float | None:
        return None if self.unpriced else self.picodollars / PICODOLLARS


Saved = Mapping[Way, Sequence[int]]
"""The numbers of each `Saving`. It is stored as it is, and never changed in place."""


def plus(saved: Saved, more: Saved) -> Saved:
    if not more:
        return saved
    return {**saved, **{way: list(map(add, saved.get(way, Saving()), numbers)) for way, numbers in more.items()}}


def minus(saved: Saved, less: Saved) -> Saved:
    return {**saved, **{way: list(map(sub, saved.get(way, Saving()), numbers)) for way, numbers in less.items()}}


def total(parts: Iterable[Saved]) -> Saved:
    saved: Saved = {}
    for part in parts:
        saved = plus(saved, part)
    return saved


def savings_in(saved: Saved) -> dict[Way, Saving]:
    """In order, and only the ways that made a difference."""
    return {way: Saving(*saved[way]) for way in WAYS if any(saved.get(way, ())[:3])}
