"""Failures in a row at one model, kept until it is known whether the items or the connection caused them."""

import asyncio
import math
from collections import defaultdict
from dataclasses import dataclass

from runtime.records import ItemPath

LIKE_FAILURES = 5
# For a server whose words differ from one failure to the next.
ANY_FAILURES = 20


@dataclass(frozen=True)
class StepPlace:
    run_id: str
    node: str
    path: ItemPath


@dataclass(frozen=True)
class FailedCall:
    cause: str
    at: float
    places: tuple[StepPlace, ...]
    """Its step, and the step of each parent run that led to it."""


class Streak:
    def __init__(self) -> None:
        self.failures: list[FailedCall] = []
        self.probing = asyncio.Lock()
        self._worked_at = -math.inf

    def worked(self, at: float) -> None:
        """`at` is when the request was sent, since a slow answer says nothing of what has failed meanwhile."""
        self._worked_at = max(self._worked_at, at)
        if self.failures:
            self.failures = [failure for failure in self.failures if failure.at > at]

    def is_explained(self, failure: FailedCall) -> bool:
        """The model has worked since, so the item caused it."""
        return failure.at <= self._worked_at

    def is_completed_by(self, failure: FailedCall) -> bool:
        like = sum(earlier.cause == failure.cause for earlier in self.failures)
        return like + 1 >= LIKE_FAILURES or len(self.failures) + 1 >= ANY_FAILURES


Streaks = defaultdict[object, Streak]
"""By connection and model."""


def no_streaks() -> Streaks:
    return defaultdict(Streak)
