"""How a run's texts write numbers and dates. It only matters for a text that can be read in two ways."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from typing import Any, Literal, TypeVar

from graph.datasets import Dataset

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
    foreign: Mapping[str, DecimalSign | Unsure] | None = field(default=None, hash=False)
    """Set for a child run whose decimal comma comes from its parent's files: the numbers that it was handed and that
    are in none of those files, each with the sign that the parent would read it with."""

    @property
    def is_for_all_text(self) -> bool:
        """Of a chosen notation: whether an option gave the decimal sign. One from files is only for their numbers."""
        return self.decimal is not None and self.foreign is None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any] | None) -> "Notation":
        return cls(**(stored or {}))

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "foreign" or value is not None}

    @classmethod
    def shared_by(cls, notations: Iterable["Notation"]) -> "Notation":
        """That of several files together."""
        each = list(notations)
        return cls(agreed(one.decimal for one in each), agreed(one.dates for one in each))

    def or_else(self, other: "Notation") -> "Notation":
        return Notation(
            self.decimal or other.decimal, self.dates or other.dates, (self if self.decimal else other).foreign
        )


def agreed(votes: Iterable[T | None]) -> T | Unsure | None:
    choices = {vote for vote in votes if vote}
    return "unsure" if len(choices) > 1 else next(iter(choices), None)


NO_NOTATION = Notation()


@dataclass
class FetchedFiles:
    """The files that a run has read as rows since it began. They count for its notation as its inputs' files do."""

    chosen: Notation = NO_NOTATION
    """What the run's options say, which no file changes."""
    notation: Notation = NO_NOTATION
    numbers: set[str] = field(default_factory=set)
    """Those with two readings, of the files with a decimal comma that this process has seen."""
    is_any_seen: bool = False
    """This process has seen one with a cell that has two readings."""


@dataclass(slots=True)
class _Scope:
    notation: Notation = NO_NOTATION
    is_given: Callable[[str], bool] | None = None
    fetched: FetchedFiles | None = None


# As in the decimal module, a context saves passing the notation through every operator and filter.
# Nothing changes the default, which has no `fetched`.
_scope: ContextVar[_Scope] = ContextVar("notation", default=_Scope())  # noqa: B039


def current_notation() -> Notation:
    return _scope.get().notation


class GivenNumbers:
    """The numbers with two readings that some values write. They are looked for when the first is asked about."""

    def __init__(self, values: Iterable[Any]) -> None:
        self._found = cache(partial(numbers_in, list(values)))

    def holds(self, number: str) -> bool:
        return number in self._found()


@contextmanager
def using_notation(
    notation: Notation, only_for: Mapping[str, Any] | None = None, fetched: FetchedFiles | None = None
) -> Iterator[None]:
    """Applies to the block, and to the tasks that it starts.

    With `only_for`, a run's inputs, a decimal comma holds only for the numbers that are written in those, or in
    the `fetched` files.
    """
    given = GivenNumbers((only_for or {}).values())

    def is_given(number: str) -> bool:
        return bool(fetched and number in fetched.numbers) or given.holds(number)

    with _using(_Scope(notation, None if only_for is None else is_given, fetched)):
        yield


@contextmanager
def using_file_notation(notation: Notation, numbers: GivenNumbers) -> Iterator[None]:
    """For a file that is read after its run has begun. Its notation and its numbers are added to the run's."""
    before = _scope.get().is_given
    with _using(
        _Scope(notation.or_else(current_notation()), lambda it: numbers.holds(it) or bool(before and before(it)))
    ):
        yield


@contextmanager
def _using(scope: _Scope) -> Iterator[None]:
    token = _scope.set(scope)
    try:
        yield
    finally:
        _scope.reset(token)


def add_fetched_file(notation: Notation, numbers: Iterable[str]) -> bool:
    """For all that the run reads from now on. False if it keeps no `FetchedFiles`, and so cannot take it in."""
    scope = _scope.get()
    if (fetched := scope.fetched) is None:
        return False
    fetched.is_any_seen = True
    fetched.numbers.update(numbers)
    fetched.notation = Notation.shared_by([fetched.notation, notation])
    scope.notation = fetched.chosen.or_else(Notation.shared_by([scope.notation, notation]))
    return True


def how_to_choose(setting: str, title: str, by_filter: str) -> str:
    """The remedy for a text with two readings. `title` is the setting's name in a file's preview."""
    fetched = _scope.get().fetched
    if fetched and (fetched.is_any_seen or fetched.notation != NO_NOTATION):
        return (
            f'Set "{setting}" in the Reading options of the step that fetches the file, or "{title}" in an uploaded '
            "file's preview. A run has one notation, so if its files differ, read them in separate runs, or give each "
            f"its own, as in | {by_filter}."
        )
    return f'Set "{title}" in the file\'s preview, give --{setting} (in the API, "{setting}"), or write | {by_filter}.'


def comma_is_only_for_files() -> bool:
    return current_notation().decimal == "comma" and _scope.get().is_given is not None


def sign_by_origin(number: str, notation: Notation | None = None) -> DecimalSign | Unsure:
    """How to read a number such as 1.085 where the decimal sign is the comma. By default, in the current run.

    Decimal commas in a run's files say nothing of what a service or a model writes.
    """
    if sign := ((notation or current_notation()).foreign or {}).get(number):
        return sign
    is_given = None if notation else _scope.get().is_given
    if is_given is None or is_given(number):
        return "comma"
    # An expression has probably replaced the comma of a cell.
    return "point" if is_given(number.replace(".", ",")) else "unsure"


def notation_for_child(inputs: Mapping[str, Any]) -> Notation:
    """The notation in which a child run reads these inputs just as the current run would. It may read datasets."""
    if not comma_is_only_for_files():
        return current_notation()
    signs = ((number, sign_by_origin(number)) for number in sorted(numbers_in(inputs.values())))
    return replace(current_notation(), foreign={number: sign for number, sign in signs if sign != "comma"})


def numbers_in(values: Iterable[Any]) -> set[str]:
    found: set[str] = set()
    pending: list[Iterable[Any]] = [values]
    while pending:
        texts = []
        for value in pending.pop():
            if isinstance(value, str):
                texts.append(value)
            elif isinstance(value, Dataset):
                found.update(number for page in value.pages() for number in numbers_in(page))
            elif isinstance(value, list | dict):
                pending.append(value.values() if isinstance(value, dict) else value)
        found.update(TWO_READINGS.findall(" ".join(texts)))
    return found
