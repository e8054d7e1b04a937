"""Counts values in bounded memory, however many different ones there are and however long."""

from collections import Counter
from collections.abc import Hashable
from typing import Generic, TypeVar

MOST_KEPT = 40_000

T = TypeVar("T")


class Frequencies(Generic[T]):
    """When it is full it forgets the rarer half, and from then on its counts may be too low."""

    def __init__(self) -> None:
        self.exact = True
        self._counts: Counter[int] = Counter()
        self._examples: dict[int, T] = {}

    def add(self, value: Hashable, example: T, times: int = 1) -> None:
        """The first example of each value is kept, in place of the value."""
        key = hash(value)
        if key not in self._examples:
            if len(self._examples) == MOST_KEPT:
                self._forget()
            self._examples[key], self._counts[key] = example, times
        else:
            self._counts[key] += times

    @property
    def distinct(self) -> int:
        """At least this many, if the counts are not exact."""
        return len(self._counts) if self.exact else MOST_KEPT

    def commonest(self, number: int) -> list[tuple[T, int]]:
        return [(self._examples[key], count) for key, count in self._counts.most_common(number)]

    def _forget(self) -> None:
        self.exact, self._counts = False, Counter(dict(self._counts.most_common(MOST_KEPT // 2)))
        self._examples = {key: self._examples[key] for key in self._counts}
