"""When values are equal, and which comes first."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, cast

from graph.cells.booleans import is_blank, read_answer
from graph.cells.dates import comparable_dates, date_readings, is_like_date, read_date, read_time
from graph.cells.notation import Ambiguous, CellError, Notation, current_notation
from graph.cells.numbers import Quantity, number_in, number_readings, read_number, read_quantity
from graph.datasets import LISTS, Dataset
from graph.values import as_text, describe

Rank = tuple[int, Any]

# Holding a million dates takes up to 150 MB, and reading them again only time.
_MOST_KEYS_HELD = 10_000
AS_TEXT_ADVICE = "To order codes as text, write sort(as_text=true)."


def equal(left: Any, right: Any) -> bool:
    """Text is read as whatever it stands beside. Two texts are equal as written, padding aside, or as dates."""
    if isinstance(right, str):
        return _text_equals(right, left)
    if isinstance(left, str):
        return _text_equals(left, right)
    if isinstance(left, LISTS) and isinstance(right, LISTS):
        return len(left) == len(right) and (left == right or all(map(equal, left, right)))
    return bool(left == right)


def _text_equals(text: str, other: Any) -> bool:
    if isinstance(other, str):
        return text.strip() == other.strip() or (any(date_readings(text)) and _same_date(text, other))
    if other is None:
        return is_blank(text)
    if isinstance(other, bool):
        return read_answer(text) is other
    return isinstance(other, int | float) and read_number(text) == other


def _same_date(one: str, other: str) -> bool:
    def same(*moments: datetime | None) -> bool:
        return None not in moments and len(set(comparable_dates(list(filter(None, moments))))) == 1

    # The notation is asked only where it matters, since codes such as 01-02-03 look like dates too.
    might_be = any(same(a, b) for a in date_readings(one) for b in date_readings(other))
    if might_be and current_notation().dates is None:
        # 05/06/2025 is 5/6/2025, and is not 06/05/2025, whichever comes first.
        either = {same(*pair) for pair in zip(date_readings(one), date_readings(other), strict=True)}
        if len(either) == 1 and all(date_readings(one)) and all(date_readings(other)):
            return either.pop()
    return might_be and same(read_date(one), read_date(other))


def is_member(value: Any, members: Sequence[Any]) -> bool:
    """Whether the value is `equal` to one of these."""
    if value in members:
        return True
    if not isinstance(value, str) or any(date_readings(value)):
        return any(equal(member, value) for member in members)
    text = value.strip()
    return any(member.strip() == text if type(member) is str else equal(member, value) for member in members)


def member_test(members: list[Any]) -> Callable[[Any], bool]:
    """`is_member` for many values, without going through the members for each."""
    buckets: dict[Hashable, dict[Any, Any]] = defaultdict(dict)
    for member in members:
        for bucket in buckets_of(member):
            buckets[bucket][type(member), fingerprint(member)] = member
    return lambda value: any(
        equal(value, member) for bucket in buckets_of(value) for member in buckets.get(bucket, {}).values()
    )


def buckets_of(value: Any) -> Iterator[Hashable]:
    """Values that may be equal share one."""
    if isinstance(value, str):
        yield value.strip() or None
        yield from (each for each in (read_answer(value), *number_readings(value)) if each is not None)
        for moment in filter(None, date_readings(value)):
            yield from (moment, moment.replace(tzinfo=None))
    elif isinstance(value, list) and value:
        yield from ((bucket,) for bucket in buckets_of(value[0]))
    else:
        yield fingerprint(value)


def fingerprint(value: Any) -> Hashable:
    """A stand-in for sets, equal exactly when Python takes the values to be."""
    if isinstance(value, list):
        return tuple(map(fingerprint, value))
    if isinstance(value, dict):
        return frozenset(zip(value, map(fingerprint, value.values()), strict=True))
    return cast(Hashable, value)


def sort_keys(values: Sequence[Any], *, fold: bool = False) -> list[Any]:
    """Keys that order the values: as numbers, dates or times if all are that, and otherwise as text.

    Raises CellError for a mixture, which has no order that anyone could rely on. `fold` ignores the case of text.
    """
    return list(each_sort_key(values, fold))


def each_sort_key(values: Sequence[Any], fold: bool) -> Iterable[Any]:
    """`sort_keys`, without holding those of texts, lists or a dataset all at once."""
    if (numbers := _all(_number, values)) is not None:
        return numbers
    if all(isinstance(value, LISTS) for value in values):
        return ([rank(entry, fold=fold) for entry in value] for value in values)
    if not all(isinstance(value, str) for value in values):
        raise _no_order(values)
    if (dates := _all(read_date, values)) is not None:
        return comparable_dates(dates)
    if (times := _all(read_time, values)) is not None:
        return times
    if any(_kind(value) != "text" for value in values):
        raise _no_order(values)
    if any(value != values[0] for value in values):
        if all(map(is_like_date, values)):
            raise CellError(
                f"Cannot read {describe(values[0])} as a date, and as text it would be out of order. Say how it is "
                f'written, as in | date("%d.%m.%y"). {AS_TEXT_ADVICE}'
            )
        if (quantities := _all(read_quantity, values)) is not None:
            return _in_one_unit(quantities, values)
    return (value.strip().lower() if fold else value.strip() for value in values)


def _in_one_unit(quantities: Iterable[Quantity], values: Sequence[str]) -> Iterable[Any]:
    unit = next(iter(quantities)).unit
    for quantity, value in zip(quantities, values, strict=True):
        if quantity.unit != unit:
            raise CellError(
                f"Cannot put {describe(values[0])} and {describe(value)} in order, since their units differ. "
                f"Convert them to one. {AS_TEXT_ADVICE}"
            )
    return (quantity.number for quantity in quantities)


def _number(value: Any) -> Any:
    return read_number(value) if isinstance(value, str) else value if isinstance(value, int | float) else None


@dataclass(frozen=True)
class _Reread:
    """A dataset's values, read anew for each pass over them."""

    read: Callable[[Any], Any]
    values: Dataset

    def __iter__(self) -> Iterator[Any]:
        return map(self.read, self.values)


def _all(read: Callable[[Any], Any], values: Sequence[Any]) -> Iterable[Any] | None:
    """None unless each value can be read so."""
    if isinstance(values, Dataset) and len(values) > _MOST_KEYS_HELD:
        return None if None in (again := _Reread(read, values)) else again
    keys = []
    for value in values:
        if (key := read(value)) is None:
            return None
        keys.append(key)
    return keys


def _kind(value: Any) -> str:
    if not isinstance(value, str):
        kind = list if isinstance(value, LISTS) else type(value)
        return "number" if isinstance(value, int | float) else kind.__name__
    if number_readings(value) != (None, None):
        return "number"
    return "date" if any(date_readings(value)) else "text" if read_time(value) is None else "time"


def _no_order(values: Sequence[Any]) -> CellError:
    first = values[0]
    kinds = {_kind(first): first}
    other = next((value for value in values if _kind(value) not in kinds), values[-1])
    kinds[_kind(other)] = other
    start = f"Cannot put {describe(first)} and {describe(other)} in order"
    wanted = next((kind for kind in ("date", "time", "number") if kind in kinds), None)
    if wanted is None:
        return CellError(f"{start}.")
    if is_blank(first) or is_blank(other):
        remedy = "Give an empty cell a value with | default(…), or test it first with != null."
    else:
        test = "" if wanted == "time" else f', or test it first with "is {wanted}"'
        remedy = f"Correct the cell{test}. {AS_TEXT_ADVICE}"
    return CellError(f"{start}, since only one of them is a {wanted}. {remedy}")


NUMBER, DATE, TIME, TEXT, BLANK = range(5)


def rank(value: Any, notation: Notation | None = None, *, fold: bool = True) -> Rank:
    """A key that orders any mixture, for showing it: numbers, dates, times, text, then blanks."""
    if is_blank(value):
        return BLANK, 0
    if (number := number_in(value, notation)) is not None:
        return NUMBER, number
    if isinstance(value, str):
        with suppress(Ambiguous):
            if moment := read_date(value, notation):
                return DATE, (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / _SECOND
        if (time := read_time(value)) is not None:
            return TIME, time / _SECOND
    text = as_text(value).strip()
    return TEXT, text.casefold() if fold else text


_EPOCH, _SECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(seconds=1)
