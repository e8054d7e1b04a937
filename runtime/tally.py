"""Adds up the calls of a row, a loop or a run: how many were new, how many reused, and what their results took."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import add, attrgetter, sub

from graph.plan import PlanNode
from runtime.records import Made, StepRecord
from runtime.usage import PICODOLLARS, Usage

TICKS = 10_000
"""In a second."""


@dataclass(frozen=True, slots=True)
class Tally:
    """In whole numbers only, so that a row which is run again can be taken out of a total exactly."""

    new: int = 0
    """Calls that were made, also those that failed."""
    reused: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    picodollars: int = 0
    unpriced: int = 0
    """Results whose cost is unknown."""
    estimated: int = 0
    """Results whose tokens no server counted."""
    ticks: int = 0

    @classmethod
    def of_result(cls, made: Made, *, reused: bool) -> "Tally":
        usage = made.usage
        tokens, cost = (usage.prompt_tokens, usage.completion_tokens), round((usage.cost or 0) * PICODOLLARS)
        doubts = int(usage.cost is None), int(usage.estimated)
        return cls(int(not reused), int(reused), *tokens, cost, *doubts, round(made.seconds * TICKS))

    def __add__(self, other: "Tally") -> "Tally":
        return other if self is NO_CALLS else Tally(*map(add, _numbers(self), _numbers(other)))

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(*map(sub, _numbers(self), _numbers(other)))

    def numbers(self) -> list[int]:
        """Its stored form, which the constructor takes."""
        return list(_numbers(self))

    @property
    def is_reused(self) -> bool:
        return bool(self.reused) and not self.new

    @property
    def made(self) -> Made | None:
        """What the results took when they were made. None without any call."""
        if not (self.new or self.reused):
            return None
        cost = None if self.unpriced else self.picodollars / PICODOLLARS
        return Made(Usage(self.prompt_tokens, self.completion_tokens, cost, bool(self.estimated)), self.ticks / TICKS)


_numbers = attrgetter(*Tally.__slots__)
NO_CALLS = Tally()


def tally_of(steps: Iterable[StepRecord], nodes: Mapping[str, PlanNode]) -> Tally:
    """An inner loop or a child run counts as one call, which is reused if all of its own were."""
    tally = NO_CALLS
    for step in steps:
        if step.made or step.reused:
            tally += Tally.of_result(step.made or Made(), reused=step.reused)
        elif step.error and step.attempts and _makes_calls(nodes[step.node]):
            tally += Tally(new=1)
    return tally


def _makes_calls(node: PlanNode) -> bool:
    return any(each.kind and each.kind.recorded for each in node.walk())


def all_reused(steps: Iterable[StepRecord]) -> bool:
    """Whether a row that succeeded with those steps made no call of its own, and reused at least one."""
    return {step.reused for step in steps if step.made or step.reused or (step.fell_back and step.attempts)} == {True}
