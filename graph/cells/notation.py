"""How a run's texts write numbers and dates. It only matters for a text that can be read in two ways."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import Any, Literal, TypeVar

DecimalSign = Literal["point", "comma"]
DateOrder = Literal["day_first", "month_first"]
Unsure = Literal["unsure"]

T = TypeVar("T", bound=str)

TWO_READINGS = re.compile(r"(?<!\d)\d{1,3}[.,]\d{3}(?!\d)")


class CellError(Exception):
    """A value cannot be read as is needed. The message quotes it and names the remedy."""


class Ambiguous(CellError):
    """A text has two readings, and the notation does not choose."""


@dataclass(frozen=True, slots=True)
class Notation:
    """None means that nothing speaks for either choice, and "unsure" that something speaks against each.

    With None the point is decimal. An ambiguous date has no such default.
    """

    decimal: DecimalSign | Unsure | None = None
    dates: DateOrder | Unsure | None = None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any] | None) -> "Notation":
        return cls(**(stored or {}))

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def shared_by(cls, notations: Iterable["Notation"]) -> "Notation":
        """That of several files together."""
        each = list(notations)
        return cls(agreed(one.decimal for one in each), agreed(one.dates for one in each))

    def or_else(self, other: "Notation") -> "Notation":
        return Notation(self.decimal or other.decimal, self.dates or other.dates)


def agreed(votes: Iterable[T | None]) -> T | Unsure | None:
    choices = {vote for vote in votes if vote}
    return "unsure" if len(choices) > 1 else next(iter(choices), None)


NO_NOTATION = Notation()

# As in the decimal module, a context saves passing the notation through every operator and filter.
_current: ContextVar[Notation] = ContextVar("notation", default=NO_NOTATION)
current_notation = _current.get
_given: ContextVar[Callable[[], set[str]] | None] = ContextVar("given numbers", default=None)


@contextmanager
def using_notation(notation: Notation, only_for: Mapping[str, Any] | None = None) -> Iterator[None]:
    """Applies to the block, and to the tasks that it starts.

    With `only_for`, a run's inputs, a decimal comma holds only for the numbers that are written in those.
    """
    given = None if only_for is None else cache(partial(_numbers_in, list(only_for.values())))
    tokens = _current.set(notation), _given.set(given)
    try:
        yield
    finally:
        _current.reset(tokens[0])
        _given.reset(tokens[1])


def given_numbers() -> set[str] | None:
    """Those with two readings in the inputs, or None if the notation holds for all text. Found when first needed."""
    find = _given.get()
    return find() if find else None


def _numbers_in(values: list[Any]) -> set[str]:
    found: set[str] = set()
    pending: list[Iterable[Any]] = [values]
    while pending:
        texts = []
        for value in pending.pop():
            if isinstance(value, str):
                texts.append(value)
            elif isinstance(value, list | dict):
                pending.append(value.values() if isinstance(value, dict) else value)
        found.update(TWO_READINGS.findall(" ".join(texts)))
    return found
