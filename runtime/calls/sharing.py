"""What the equal requests of one run have in common: their answers, their failure, and who is asking just now."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field
from typing import NamedTuple

from runtime.calls.results import Result
from runtime.errors import Interruption
from runtime.records import Made
from runtime.spill import SpillMap
from runtime.usage import Usage

# Each may hold several answers of any length.
GROUPS_IN_MEMORY = 500
# Only a guardrail that reads the row, or an earlier run without sharing, gives a group a second answer.
MOST_ANSWERS = 4


class SharedFailure(NamedTuple):
    message: str
    cause: str
    at: float
    """By the monotonic clock."""
    may_be_outage: bool
    is_lasting: bool
    """Rows that come later share it too, and not only those that waited for it."""


@dataclass(slots=True)
class Group:
    """The rows whose requests may share a call."""

    answers: list[Result] = field(default_factory=list)
    failure: SharedFailure | None = None
    failures: int = 0
    """How many calls have failed for all its rows."""
    turned_down: int = 0
    """How many have failed only for the row that made them."""

    def add(self, result: Result) -> None:
        self.failure = None
        if len(self.answers) < MOST_ANSWERS and all(each.id != result.id for each in self.answers):
            self.answers.append(result)


@dataclass(slots=True)
class Flight:
    """One row's turn to find or make a group's answer."""

    ended: asyncio.Event = field(default_factory=asyncio.Event)
    was_interrupted: bool = False
    failure: SharedFailure | None = None


class SharedCalls:
    """A run shares it with the children that its process executes. Only the flights must stay in memory."""

    def __init__(self) -> None:
        self.flights: dict[str, Flight] = {}
        self._groups = SpillMap[str](GROUPS_IN_MEMORY)
        self._failed_rows = SpillMap[int]()

    def group(self, name: str) -> Group:
        """A copy, so that a script's step which changes its output in place changes no other row's."""
        if not (text := self._groups.get(name)):
            return Group()
        answers, failure, *counts = json.loads(text)
        results = [Result(id, key, output, Made(Usage(*usage), *made)) for id, key, output, (usage, *made) in answers]
        return Group(results, failure and SharedFailure(*failure), *counts)

    @contextmanager
    def changing(self, name: str) -> Iterator[Group]:
        """Nothing may be awaited inside."""
        yield (group := self.group(name))
        answers = [(each.id, each.key, each.output, astuple(each.made or Made())) for each in group.answers]
        self._groups.put(name, json.dumps([answers, group.failure, group.failures, group.turned_down]))

    @contextmanager
    def leading(self, name: str) -> Iterator[Flight]:
        """Other rows wait for this one, unless they already wait for another."""
        flight = Flight()
        is_awaited = self.flights.setdefault(name, flight) is flight
        try:
            yield flight
        except Interruption:
            flight.was_interrupted = True
            raise
        finally:
            if is_awaited:
                del self.flights[name]
            flight.ended.set()

    def give_failure(self, name: str, row: str, group: Group) -> bool:
        """False if the row has had that failure. Then a loop or a child run is trying again, which must be a call."""
        place = f"{name} {row}"
        if self._failed_rows.get(place) == group.failures:
            return False
        self._failed_rows.put(place, group.failures)
        return True
