"""How a run's texts write numbers and dates. It only matters for a text that can be read in two ways."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeVar

DecimalSign = Literal["point", "comma"]
DateOrder = Literal["day_first", "month_first"]
Unsure = Literal["unsure"]

T = TypeVar("T", bound=str)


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


@contextmanager
def using_notation(notation: Notation) -> Iterator[None]:
    """Applies to the block, and to the tasks that it starts."""
    token = _current.set(notation)
    try:
        yield
    finally:
        _current.reset(token)
